/* What a case, or a family of cases, is expected to take if nothing has changed. The baseline has
 * luck of its own, and the mean of the checks since then has far less. Those checks had neighbours
 * too, and their variation includes that. So a run whose controls are like theirs needs no further
 * allowance. For any other run, nothing is expected, and it is held against the baseline alone. */
#pragma once

#include "reports/compare/calm.h"
#include "reports/compare/history.h"

/* The chance that a slowdown of the size of a bound is missed. */
#define BOUND_TAIL 0.1

/* The times are logarithms of fastest samples. They are NaN where nothing is expected. */
struct expected {
    double baseline;
    double mean;       /* over the history */
    double fastest;    /* that mean, but no further from the baseline than luck explains */
    double clock_gain; /* which the work may feel in full, so a slowdown could hide behind it */
    double most_control, most_calmest; /* that are like the history's; see `struct calm_level` */
    struct learned learned;
    double runs; /* in the mean */
};

/* The history, and how the new run stands to it. */
struct likeness {
    struct history history; /* empty if the whole run's controls are not like its own */
    double clock_gain;      /* by how much the clock is faster than usual; at least 0 */
};

struct likeness likeness_of(const struct history *history, const struct result *baseline,
                            const struct result *now, struct error *error);

typedef struct calm_level calm_reader(const struct result *run, const void *thing);

/* `then` is the level in the baseline. */
struct expected expected_of(const struct likeness *likeness, struct calm_level then,
                            calm_reader *read, const void *thing, struct learned learned);

/* The least slowdown, with the chance `tail` of a false alarm. NaN if the controls beside the
 * samples are not like the history's. */
double expected_least(const struct expected *expected, struct calm_level now, double tail);

/* The slowdown that this test finds in nine of ten runs, as a logarithm, or NaN. However steady the
 * history is, another run on such a host may be off by `least_offset`. */
double expected_bound(const struct expected *expected, struct calm_level now, double tail,
                      double threshold, double least_offset);
