#include "reports/compare/history.h"

#include "reports/compare/calm.h"

#include <math.h>

/* The change that a new baseline accepted is no variation. */
static bool is_since(const struct result *run, const struct result *baseline)
{
    return result_start_time(run) >= result_start_time(baseline);
}

struct history history_of(const struct result *baseline)
{
    const struct result *runs = baseline->history.items;
    double calmest = INFINITY;
    for (size_t i = 0; i < baseline->history.count; i++)
        if (is_since(&runs[i], baseline))
            calmest = fmin(calmest, calm_control_of_run(&runs[i]));
    struct history history = {0};
    for (size_t i = baseline->history.count; i-- > 0 && history.count < COUNT_OF(history.runs);)
        if (is_since(&runs[i], baseline) && !runs[i].was_slower &&
            calm_control_of_run(&runs[i]) <= calmest + NEVER_CALM)
            history.runs[history.count++] = &runs[i];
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
