/* The stage of `verify`: it runs each section on each device, in a worker of its own. */
#pragma once

#include "bench/commands/suite/suite.h"

suite_stage stage_verify;

/* With --duration, the command runs a burn-in in place of the checks. */
suite_stage stage_verify_or_burn_in;

/* Adds one section on one device to the result's checks. */
bool suite_verify_section(struct suite *suite, const char *device, const char *name,
                          struct error *error);
