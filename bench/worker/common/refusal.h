/* A library that fails under the user's settings may be broken, or may only refuse them. */
#pragma once

#include "bench/engines/engine.h"

/* For an error of a small training. If that training also fails on the CPU, and works there without
 * the user's settings, the error becomes one of bad input. */
void refusal_recognise(const struct engine *engine, const struct case_spec *spec,
                       const struct table *table, const struct training *training,
                       struct error *error);
