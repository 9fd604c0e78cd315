/* The cases that a request asks for, and their arms. */
#pragma once

#include "bench/commands/suite/suite.h"
#include "bench/experiment/experiment.h"
#include "bench/target/case.h"

/* Adds the cases to the result. Without size flags, `ab` takes the short preset. */
bool bench_plan(struct suite *suite, bool is_short, struct error *error);

struct arm bench_arm(struct suite *suite, struct bench_case *item);

/* Shows each case as it is sampled, times the controls in between, and saves the result. */
struct observer bench_observer(struct suite *suite);

/* Trains a case once with those variables, and keeps nothing of it. The outcome is OUTCOME_SKIPPED
 * if the error is set. */
enum outcome bench_try_case(struct suite *suite, const struct case_spec *spec,
                            const struct environment *variables, struct error *error);
