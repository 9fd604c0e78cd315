/* What the timings mean. Each statement rests on cases of the same result, and a rule with too
 * little to go on says nothing. */
#pragma once

#include "reports/analysis/timings.h"

/* Adds the explanations, and the findings that follow from them. */
void explain_timings(struct result *result, struct error *error);

/* A rule is called once for each backend, with that backend's main case. */
typedef void explain_rule(struct result *result, const struct bench_case *main,
                          struct error *error);

/* explain_time.c */
explain_rule explain_phases, explain_rounds, explain_bins, explain_engine;

/* explain_sizes.c */
explain_rule explain_costs, explain_anomaly;

/* explain_gpu.c */
explain_rule explain_gpu_use, explain_crossover;

struct crossover {
    const struct bench_case *last_loss, *first_win, *largest, *largest_on_cpu;
};

/* A win counts only if it is by a tenth or more, and the device also wins at every larger size. */
struct crossover find_crossover(const struct result *result, const struct case_spec *backend,
                                struct error *error);

/* explain_cpu.c */
explain_rule explain_threads, explain_quota, explain_noise;

/* explain_bfgs.c */
explain_rule explain_bfgs;

/* The backend's case with the most threads, if fewer threads were clearly faster; or NULL. */
const struct bench_case *case_with_too_many_threads(const struct result *result,
                                                    const struct case_spec *backend,
                                                    struct error *error);

/* "--rows 10k,100k": the case's size and a tenth of it, which the user's own table also has. */
const char *explain_rows_flag(const struct case_spec *spec);

/* Such as "10k rows". */
const char *explain_size(const struct bench_case *item);

/* Bytes a second, read and written. */
double bfgs_update_bandwidth(const struct bench_case *item);

/* Adds a statement that starts with the backend's name, unless the statement is empty. */
PRINTF_LIKE(5)
void explain_say(struct result *result, const struct bench_case *about, enum topic topic,
                 struct error *error, const char *format, ...);

/* The statements of three of the rules, which the advice on an idle GPU quotes; or NULL. */
typedef const char *explain_statement(const struct result *result, const struct bench_case *main,
                                      struct error *error);
explain_statement state_crossover, state_bins, state_threads;

/* "2.1 times as fast as", "about as fast as" or "3 times as slow as", from two times. */
const char *explain_ratio(double seconds, double other_seconds);
