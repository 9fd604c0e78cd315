/* The estimator for two runs that were measured apart: at other times, or on other machines. Their
 * samples show only the noise within each run, so the caller adds what it knows of the rest. */
#pragma once

#include "reports/stats/ratio.h"
#include "reports/stats/summary.h"

/* All are logarithms, or differences of them. */
struct apart {
    double before, after; /* the levels */

    /* The interval lies around the change of the levels plus this. Neighbours only ever slow a
     * machine, so where they may, it lies around the change of the fast samples. */
    double lean;

    double error, freedom;               /* of the change, by the samples */
    double allowed_below, allowed_above; /* further room, for what the samples cannot show */
    double runs_error, runs_freedom;     /* by the scatter of several earlier runs, or else 0 */
};

/* By Yuen's test, with no allowance. Sides of unequal size get Welch's degrees of freedom. */
struct apart apart_of(struct summary before, struct summary after);

/* For figures that hardly vary. The interval is as wide as the samples' ranges make possible. */
struct apart apart_by_ranges(struct summary before, struct summary after);

/* The standard error of a level. One sample shows none, so a usual one is assumed. */
double apart_error_of(struct summary side);

/* Each end is wrong with probability `tail`. */
struct ratio ratio_apart(struct apart apart, double tail);
