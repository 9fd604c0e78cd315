/* The earlier runs of `check`, which say how much this machine varies. */
#pragma once

#include "reports/result/result.h"
#include "reports/stats/steps.h"

/* The latest runs since the baseline that found no slowdown, the newest first. One that was far
 * busier than most is left out too: such a neighbour has an allowance of its own. */
struct history {
    const struct result *runs[MOST_STEPS + 1];
    size_t count;
};

struct history history_of(const struct result *baseline);

/* `read` gives the logarithm of one thing's level in a run, or NaN. */
typedef double level_reader(const struct result *run, const void *thing);
struct steps history_steps(const struct history *history, level_reader *read, const void *thing);

/* The highest level in the runs that found no slowdown, calm or not. NaN if too few have one. */
double history_highest(const struct result *baseline, level_reader *read, const void *thing);
