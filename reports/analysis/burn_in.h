/* What a burn-in shows: whether every training was right, and whether the device kept its speed.
 * Speed is judged against the device's own opening, which is its first few moments. */
#pragma once

#include "reports/result/result.h"

/* burn_in_speed.c. Moments grow longer as the run gets older, so that hours stay small on disk and
 * the warming up keeps its detail. */
void burn_in_add_moment(struct burn_in *burn_in, const struct burn_moment *moment,
                        struct error *error);

/* The number at that offset. */
double burn_moment_member(const struct burn_moment *moment, size_t member);

/* NaN for what the run is too short for, or the device does not give. */
struct burn_speed {
    double opening_trees_per_s, opening_clock_mhz;
    double mean_trees_per_s, mean_clock_mhz, mean_watts, highest_celsius;
    double last_trees_per_s, slowest_trees_per_s; /* the medians of fifths of the moments */

    /* Of the moments in which the device said that it was throttled, or its clock had fallen. */
    double held_from_s, held_s, held_trees_per_s, held_clock_mhz, held_celsius;
    const char *held_by;
    bool was_held_from_the_start;
};

struct burn_speed burn_in_speed(const struct burn_in *burn_in, struct error *error);

/* burn_in.c. The times are of the device that trained longest. */
struct burn_totals {
    double asked_s, trained_s, trainings, wrong_trainings;
};

struct burn_totals burn_in_totals(const struct result *result);

/* Its status, or a wrong one if any training was wrong. */
struct status burn_in_verdict(const struct burn_in *burn_in);

/* Such as "its model hash was 0123456789abcdef". */
const char *wrong_training_sign(const struct burn_in *burn_in, const struct wrong_training *wrong);

/* Adds the findings. It only sets the error on failure. */
void judge_burn_ins(struct result *result, struct error *error);
