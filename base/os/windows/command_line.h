/* Windows gives a child one line, and no list of arguments. Strings belong to the innermost text
 * scope. */
#pragma once

#include "base/os/environment.h"

/* The full path of the program that cmd would run for this name, or NULL. */
const char *program_find(const char *name, const struct environment *environment);

bool program_is_batch_file(const char *program);

/* `arguments` come after the program's name, and end with NULL. A batch file's line goes into a
 * variable of the child. Gives NULL with the error set. */
const char *command_line_make(const char *program, const char *const *arguments,
                              struct environment *environment, struct error *error);
