#include "reports/stats/apart.h"

#include "reports/stats/student.h"

#include <math.h>

/* A lone sample's error is assumed and not estimated, so it needs no allowance for few samples. */
static const double LONE_SAMPLE_ERROR = 0.1, LONE_SAMPLE_FREEDOM = 10;

/* Two earlier runs give one degree of freedom, and a margin from that would hide a slowdown of
 * several times. The samples' own margin still applies. */
static const double LEAST_RUNS_FREEDOM = 3;

double apart_error_of(struct summary side)
{
    return side.trimmed.kept < 2 ? LONE_SAMPLE_ERROR : trimmed_error(side.trimmed);
}

static double freedom_of(struct summary side)
{
    return side.trimmed.kept < 2 ? LONE_SAMPLE_FREEDOM : side.trimmed.kept - 1;
}

struct apart apart_of(struct summary before, struct summary after)
{
    double then = pow(apart_error_of(before), 2);
    double now = pow(apart_error_of(after), 2);
    double shares = then * then / freedom_of(before) + now * now / freedom_of(after);
    double freedom = freedom_of(before) + freedom_of(after);
    if (before.count != after.count && shares > 0)
        freedom = pow(then + now, 2) / shares;
    return (struct apart){.before = before.level,
                          .after = after.level,
                          .error = sqrt(then + now),
                          .freedom = freedom};
}

struct apart apart_by_ranges(struct summary before, struct summary after)
{
    double change = after.level - before.level;
    return (struct apart){.before = before.level,
                          .after = after.level,
                          .allowed_below = change - (after.least - before.most),
                          .allowed_above = (after.most - before.least) - change};
}

/* The allowances and the scatter of earlier runs cover the same noise, so they are not added. */
struct ratio ratio_apart(struct apart apart, double tail)
{
    double middle = apart.after - apart.before + apart.lean;
    double margin = student_critical(tail, apart.freedom) * apart.error;
    double runs_margin = 0;
    if (apart.runs_freedom > 0)
        runs_margin =
            student_critical(tail, fmax(apart.runs_freedom, LEAST_RUNS_FREEDOM)) * apart.runs_error;
    return ratio_of_logs(apart.before, apart.after,
                         middle - fmax(margin + apart.allowed_below, runs_margin),
                         middle + fmax(margin + apart.allowed_above, runs_margin));
}
