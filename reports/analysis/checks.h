/* What `verify` found, and what its figures mean. */
#pragma once

#include "reports/result/result.h"

/* Adds the findings and the explanations. */
void judge_checks(struct result *result, struct error *error);

/* Whether an earlier check of the device failed in the same way and for the same reason, as when
 * every build fails. Such checks share one finding. */
bool check_is_repeat(const struct result *result, const struct check *check);

/* NaN if there is no such figure. */
double check_value(const struct result *result, const char *device, const char *id);

/* compute_units.c: lanes a unit, theoretical FLOP/s, and the share of it that was reached. */
const char *explain_compute_units(const struct device *device, double measured_flops);
