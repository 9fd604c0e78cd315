/* Two sides are measured against each other in pairs of samples. */
#pragma once

#include "bench/commands/suite/suite.h"

suite_stage stage_ab;

/* Fills the suite's result with both sides as its inputs, and with the verdicts. Unless
 * `answers_of_b` is NULL, it gets the folder of that side's answers, which the caller removes. */
bool pairs_compare(struct suite *suite, const struct variant *a, const struct variant *b,
                   double threshold, const char **answers_of_b, struct error *error);

/* Runs a side's cases once, as `pairs_compare` would, to show whether they work. A failure is tried
 * again. It replaces an initialised result. */
bool pairs_try_side(const struct variant *side, struct result *result, struct error *error);
