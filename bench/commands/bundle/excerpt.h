/* Excerpts of C and OpenCL C, for a reproducer and its page. The text must be formatted as ours is:
 * a blank line before each function, and its closing brace alone at the start of a line. */
#pragma once

#include "base/text.h"

/* Leaves out each function of `helpers` that neither `code` nor a remaining helper names. The
 * function `main` stays. Each of `helpers` is replaced by what is left of it. */
void excerpt_drop_unused(const char **const *helpers, size_t count, const char *code);

/* The last definition of a function with its comment; or NULL, as when a macro makes it. */
const char *excerpt_function(const char *source, const char *name);
