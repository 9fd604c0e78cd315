/* Examining a failed check means running it again with a writable folder, or with an empty kernel
 * cache. That adds no check to the result. */
#pragma once

#include "bench/commands/suite/suite.h"

/* Gives notes to the failed checks of OpenCL devices. It only sets the error on failure. */
void examine_failed_checks(struct suite *suite, struct error *error);
