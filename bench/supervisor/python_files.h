/* Our Python modules, from bench/python, are embedded in the executable. For the length of a
 * command they lie in a scratch folder, so that nothing is installed into the user's environment.
 */
#pragma once

#include "base/os/environment.h"

/* Writes them into a new scratch folder, unless `folder` is set already. The folder's path is
 * interned, and its owner calls `scratch_remove`. */
bool python_files_write(const char **folder, const struct environment *environment,
                        struct error *error);
