/* A neighbour on a core comes and goes within a second, and only ever slows a sample. So a case's
 * fastest sample is steady where its median is not. The cores' control shows how much a neighbour
 * did in a run, and whether there were moments without one. Cores that the host has moved apart
 * count as a neighbour too. */
#pragma once

#include "reports/compare/drift.h"
#include "reports/result/metric.h"
#include "reports/result/result.h"

/* A training feels at most this share of what a neighbour does to that control, as logarithms. */
#define FELT_SHARE 0.8

/* A run was never calm if its control stayed this far above that of another. */
#define NEVER_CALM 0.15

/* A sample that is slower than the fastest by less than this was not disturbed. */
#define CALM_WITHIN 0.1

/* All are logarithms of times. They are NaN if the result has no controls beside its samples. */
struct calm_level {
    double fastest, second, median; /* of the samples */
    double usual;                   /* the median, had no neighbour slowed a sample */
    double control;                 /* beside the calmest few samples */
    double calmest;                 /* the control beside the calmest one */
};

/* `item` may be NULL. */
struct calm_level calm_level_of(const struct result *result, const struct bench_case *item,
                                sample_figure *figure);

/* What `control` would come to if a case were timed many times in this run. */
double calm_control_of_run(const struct result *result);

/* The median of the cores' control over the run. */
double calm_usual_control(const struct result *result);

/* Whether handing a task to another thread took far longer throughout the first run. */
bool calm_cores_are_further_apart(const struct result *result, const struct result *other,
                                  struct error *error);

/* How much of a change of time a neighbour explains, if the cores' control changed by so much. A
 * training feels a change of the clock in full. If that is too large for a neighbour's doing, it
 * explains nothing. */
double calm_slowed_by(const struct drift *drift, double shift);

/* A table that no cache holds also feels a neighbour that takes the memory's bandwidth. */
bool calm_is_beyond_caches(const struct case_spec *spec);
