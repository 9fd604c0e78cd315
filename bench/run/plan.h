/* Turns a request into cases. They depend on the flags and the hardware, never on a timing. */
#pragma once

#include "bench/run/suite.h"

struct shape {
    size_t rows, columns;
    unsigned trees, depth, bins;
};

/* Whether the request names its own tables, so that no preset applies. */
bool plan_is_custom(const struct request *request);

bool plan_is_on_cpu_driver(const struct suite *suite, const struct case_spec *runner);

/* Every mix of the request's lists, with `usual` standing in for those not given. */
void plan_grid(const struct suite *suite, const struct case_spec *runner, struct shape usual,
               spec_list *specs, struct error *error);

void plan_preset(const struct suite *suite, const struct case_spec *runner, spec_list *specs,
                 struct error *error);

void plan_bfgs(const struct suite *suite, const struct case_spec *runner, spec_list *specs,
               struct error *error);

/* Why the case cannot fit in memory, with the numbers; or NULL. */
const char *plan_misfit(const struct result *result, const struct case_spec *spec);

/* How many rows of a case on the CPU fit in so much memory. */
size_t plan_rows_that_fit(const struct case_spec *spec, double bytes);
