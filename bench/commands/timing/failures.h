/* Examining a failed training means running the cheap experiments on it: a writable folder, an
 * empty kernel cache, and the CPU in place of the device. They add nothing to the result. The
 * functions only set the error on failure. */
#pragma once

#include "bench/commands/suite/suite.h"

/* Gives notes to the first case of each way in which a backend fails, unless it has been reported.
 */
void examine_failed_cases(struct suite *suite, struct error *error);

/* For other work that failed with this outcome. The notes are empty unless one plain training of
 * the spec fails in the same way. */
struct trial_notes examine_by_training(struct suite *suite, const struct case_spec *spec,
                                       enum outcome outcome, struct error *error);
