/* Values of the registry. `path` is below `key`, and may be "". Strings belong to the innermost
 * text scope. */
#pragma once

#include "base/os/windows/win32.h"

/* The first string of the value, or NULL. */
const char *registry_text(HKEY key, const char *path, const char *name);

/* NaN if there is no such number. */
double registry_number(HKEY key, const char *path, const char *name);
