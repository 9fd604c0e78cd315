/* The experiments with folders ask whether a failure comes from a folder that cannot be written, or
 * from what lies in a kernel cache. Neither is a fault of the driver's or the library's code. */
#pragma once

#include "bench/commands/trials/trial.h"

/* `outcome` is how the work failed. It only sets the error on failure. */
struct trial_notes experiment_with_folders(const struct trial *trial, enum outcome outcome,
                                           struct error *error);
