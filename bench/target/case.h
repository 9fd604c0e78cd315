/* The target that a worker runs: a case of an engine, or the user's function. */
#pragma once

#include "bench/target/head_start.h"
#include "bench/target/target.h"
#include "probes/host/memory.h"

/* Adds a case to the result. It is pending, or else skipped because it does not fit in `room`. */
struct bench_case *case_add(struct result *result, const struct case_spec *spec,
                            struct memory_room room, struct error *error);

/* A pending case that belongs to no result, for an experiment that keeps nothing. `record_free`
 * follows. */
struct bench_case case_for_a_trial(const struct case_spec *spec);

/* `most_trainings` is 0 for as many as fit in a sample's time. */
struct arm case_arm(struct site *site, struct bench_case *item, size_t most_trainings,
                    bool is_quick);

/* For an engine in Python: starts the workers of the arm's next samples. The caller awaits and
 * closes `head_start`. */
void case_start_ahead(struct arm *arm, struct head_start *head_start, size_t samples,
                      struct error *error);
