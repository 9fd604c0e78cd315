/* The stage of `verify`: it runs each section on each device, in a worker of its own. */
#pragma once

#include "bench/supervisor/suite/suite.h"

suite_stage stage_verify;

/* Adds one section on one device to the result's checks. */
bool suite_verify_section(struct suite *suite, const char *device, const char *name,
                          struct error *error);
