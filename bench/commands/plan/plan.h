/* Planning turns a request into the specs of cases. They depend on the flags and the hardware, and
 * never on a timing. Each function adds the cases of one backend, and only sets the error on
 * failure. */
#pragma once

#include "bench/commands/suite/suite.h"
#include "bench/target/workloads/workload_plan.h"

/* Every mix of the request's lists, with `usual` standing in for those that were not given. Under
 * --params the reference gets only the work of the libraries' cases, where it can do that. */
void plan_grid(const struct suite *suite, const struct case_spec *backend, struct shape usual,
               spec_list *specs, struct error *error);

/* Adds a note for each library whose work the reference was asked to do, and cannot. */
void plan_explain_reference(struct suite *suite, struct error *error);

void plan_preset(const struct suite *suite, const struct case_spec *backend, enum preset_kind kind,
                 spec_list *specs, struct error *error);

/* Just this shape on all usable CPUs, whatever table, sizes, threads and --params the request
 * names. */
void plan_shape(const struct suite *suite, const struct case_spec *backend, struct shape shape,
                spec_list *specs, struct error *error);

bool plan_is_on_cpu_driver(const struct suite *suite, const struct case_spec *backend);
