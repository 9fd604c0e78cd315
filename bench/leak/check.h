/* One leak check: which loops an engine and a device get, and for how long. */
#pragma once

#include "bench/run/suite.h"

/* Adds it to the result. NULL with the error set. */
const struct leak *check_for_leaks(struct suite *suite, const struct case_spec *spec,
                                   struct error *error);
