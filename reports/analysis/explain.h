/* What the timings mean. Each statement rests on cases of the same result, and a rule with too
 * little to go on says nothing. */
#pragma once

#include "reports/analysis/timings.h"

/* Adds the explanations, and the findings that follow from them. */
void explain_timings(struct result *result, struct error *error);

/* A rule is called once for each backend, with that backend's main case. */
typedef void explain_rule(struct result *result, const struct bench_case *main,
                          struct error *error);

explain_rule explain_phases, explain_costs, explain_rounds, explain_bins,
    explain_engine;                                         /* explain_time.c */
explain_rule explain_gpu_use, explain_crossover;            /* explain_gpu.c */
explain_rule explain_threads, explain_quota, explain_noise; /* explain_cpu.c */

explain_rule explain_bfgs; /* explain_bfgs.c */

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
