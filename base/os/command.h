#pragma once

#include "base/error.h"

/* Runs a helper program from PATH, without a shell, and gives what it printed, for `free`.
 * NULL if it is missing (ERROR_UNAVAILABLE) or fails. `arguments` ends with NULL. */
char *command_output(const char *const *arguments, const char *input, size_t *length,
                     struct error *error);

/* All of an open file, with a NUL after it, for `free`. In both, `length` may be NULL. */
char *descriptor_contents(int file, size_t *length, struct error *error);
