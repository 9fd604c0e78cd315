/* A leak check is the loops that one case gets. The main loop trains, and side loops narrow a leak
 * down in the time that is left. */
#pragma once

#include "bench/commands/suite/suite.h"

/* Adds it to the result. NULL with the error set. */
const struct leak *check_for_leaks(struct suite *suite, const struct case_spec *spec,
                                   struct error *error);
