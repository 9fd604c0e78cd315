/* Vendors have variables that are said to allow larger buffers. This tries whether they do. */
#pragma once

#include "bench/commands/suite/suite.h"

/* Adds a check, if the device's family has such variables. */
bool limit_variables_try(struct suite *suite, const struct device *device, struct error *error);
