/* The long cases of the full preset keep a GPU at work for a second or more each: a large, a wide,
 * a deep and a multiclass one. Their size follows from what the GPU states of itself, and never
 * from a timing, so the same card always gets the same cases. */
#pragma once

#include "bench/commands/suite/suite.h"

/* Adds nothing unless the backend is the reference on a GPU, and the first on that model of GPU.
 * It only sets the error on failure. */
void plan_long_cases(const struct suite *suite, const struct case_spec *backend, spec_list *specs,
                     struct error *error);
