/* A choice is a timed case that the user could adopt: any engine but the reference, on one table.
 * This picks among them. */
#pragma once

#include "reports/analysis/timings.h"

struct pick {
    case_series choices; /* for `free` */
    double tolerance;    /* a loss that is this share above the lowest is as good */
    const struct bench_case *lowest_loss;

    /* What the user gets by changing nothing. */
    const struct bench_case *present;

    /* `chosen` is the fastest whose loss is as good, unless noise could explain its lead over the
     * present one. `rival` is the other of those two; or else the next fastest that is as good, or
     * NULL. */
    const struct bench_case *chosen, *rival;
    bool is_sure; /* that `chosen` is faster than `rival` */

    const struct bench_case *faster_but_worse; /* or NULL */
};

/* Whether `chosen` and `rival` differ by enough to matter, and yet noise could explain it. */
bool pick_is_in_doubt(const struct pick *pick);

/* `chosen` is NULL if there is no choice. */
struct pick choices_pick(const struct result *result, struct error *error);
