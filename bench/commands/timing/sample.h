/* A sample is one fresh process that times a case. `bench`, `ab`, `bundle` and `replay` all take
 * their samples here. */
#pragma once

#include "bench/commands/timing/model_check.h"
#include "probes/host/memory.h"

/* Adds the cases to the result. Without size flags, `ab` takes the short preset. */
bool bench_plan(struct suite *suite, bool is_short, struct error *error);

/* It is pending, or else skipped because it does not fit in the host's `room`. */
struct bench_case *bench_add_case(struct result *result, const struct case_spec *spec,
                                  struct memory_room room, struct error *error);

/* Whether the case can be run, and has not failed so far. */
bool bench_is_waiting(const struct bench_case *item);

/* Adds a sample, or makes the case fail. */
bool bench_take_sample(struct suite *suite, expected_model_list *expected_models,
                       struct bench_case *item, struct error *error);

/* Runs a case in that environment for an experiment, and keeps nothing of it. If `seconds` is not
 * NULL, the case is timed as a sample is. The outcome is OUTCOME_SKIPPED if the error is set. */
enum outcome bench_try_case(struct suite *suite, const struct case_spec *spec,
                            const struct environment *environment, double *seconds,
                            struct error *error);
