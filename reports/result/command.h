#pragma once

#include "reports/result/error.h"

/* Runs a helper program from PATH, without a shell, and gives what it printed, for `free`.
 * NULL if it is missing (ERROR_UNAVAILABLE) or fails. `arguments` ends with NULL. */
char *command_output(const char *const *arguments, const char *input, struct error *error);
