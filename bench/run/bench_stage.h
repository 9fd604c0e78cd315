/* The parts of the sweep that `ab`, `bundle` and `replay` also use. */
#pragma once

#include "bench/run/referee.h"

/* Adds the cases. Without size flags or a preset, each runner gets one short case. */
bool bench_plan(struct suite *suite, bool with_preset, struct error *error);

struct bench_case *bench_add_case(struct result *result, const struct case_spec *spec,
                                  struct error *error);

/* Whether the case can be run, and has not failed so far. */
bool bench_is_waiting(const struct bench_case *item);

/* One fresh process, which adds a sample or makes the case fail. */
bool bench_take_sample(struct suite *suite, ruling_list *rulings, struct bench_case *item,
                       struct error *error);
