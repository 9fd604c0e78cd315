/* Figures from a case's samples, and the cases that a statement should rest on. */
#pragma once

#include "reports/result/metric.h"
#include "reports/result/result.h"
#include "reports/stats/summary.h"

/* Another library, or another version of one, has other bins, and so a slightly different loss. */
#define LOSS_TOLERANCE 0.05

/* Of one member of the samples, leaving out those where it is unknown. */
#define SAMPLE_SPREAD(item, member) timings_spread(item, offsetof(struct sample, member))
#define SAMPLE_MEDIAN(item, member) (SAMPLE_SPREAD(item, member).median)

struct spread timings_spread(const struct bench_case *item, size_t member_offset);

/* Prepare plus boost. */
struct spread timings_total(const struct bench_case *item);

/* The median of `sample_time`, which is a case's time wherever one figure is given. */
double timings_median(const struct bench_case *item);

/* It counts no sample unless the case has times. */
struct summary timings_summary(const struct bench_case *item, sample_figure *figure);

bool timings_has_times(const struct bench_case *item);

/* Whether it is a function whose first call does far more than the later ones. */
bool timings_look_cached(const struct bench_case *item);

/* Whether those are also too short to be real work after a set-up, such as compiling. */
bool timings_skip_the_work(const struct bench_case *item);

/* The backend's fastest thread count on the task; NULL if it has no times for it. */
const struct bench_case *timings_best(const struct result *result, const struct case_spec *backend,
                                      const struct case_spec *task);

/* The backend's largest task, at its fastest thread count. The long cases are passed over, as no
 * other backend has them. */
const struct bench_case *timings_main_case(const struct result *result,
                                           const struct case_spec *backend);

bool timings_begins_backend(const struct result *result, const struct bench_case *item);

/* For a loop over the cases: the backend's main case at its first one, and NULL at the others. */
const struct bench_case *timings_main_case_once(const struct result *result,
                                                const struct bench_case *item);

typedef LIST(const struct bench_case *) case_series;

/* The backend's longest run of tasks that differ only in their size, smallest first, each at its
 * fastest thread count. For `free`. */
case_series timings_size_series(const struct result *result, const struct case_spec *backend,
                                struct error *error);

/* The backend's task with the most thread counts, fewest threads first. For `free`. */
case_series timings_thread_series(const struct result *result, const struct case_spec *backend,
                                  struct error *error);
