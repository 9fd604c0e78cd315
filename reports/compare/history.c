#include "reports/compare/history.h"

#include "reports/compare/calm.h"
#include "reports/stats/summary.h"

#include <math.h>

/* The change that a new baseline accepted is no variation. */
static bool is_since(const struct result *run, const struct result *baseline)
{
    return result_start_time(run) >= result_start_time(baseline);
}

struct history history_of(const struct result *baseline)
{
    struct history all = {0};
    double controls[COUNT_OF(all.runs)];
    for (size_t i = baseline->history.count; i-- > 0 && all.count < COUNT_OF(all.runs);) {
        const struct result *run = &baseline->history.items[i];
        controls[all.count] = calm_control_of_run(run);
        if (is_since(run, baseline) && !run->was_slower && !isnan(controls[all.count]))
            all.runs[all.count++] = run;
    }
    double usual = spread_of(controls, all.count).median;
    struct history history = {0};
    for (size_t i = 0; i < all.count; i++)
        if (calm_control_of_run(all.runs[i]) <= usual + NEVER_CALM)
            history.runs[history.count++] = all.runs[i];
    return history;
}

struct steps history_steps(const struct history *history, level_reader *read, const void *thing)
{
    double levels[COUNT_OF(history->runs)];
    for (size_t i = 0; i < history->count; i++)
        levels[i] = read(history->runs[i], thing);
    return steps_between(levels, history->count);
}

double history_highest(const struct result *baseline, level_reader *read, const void *thing)
{
    enum { LEAST_RUNS = 3 };
    double highest = NAN;
    size_t count = 0;
    LIST_EACH (run, &baseline->history) {
        double level = is_since(run, baseline) && !run->was_slower ? read(run, thing) : (double)NAN;
        if (isnan(level))
            continue;
        highest = fmax(highest, level);
        count++;
    }
    return count >= LEAST_RUNS ? highest : (double)NAN;
}
