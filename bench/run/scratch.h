/* Private temporary folders. */
#pragma once

#include "base/error.h"

#include "base/os/file.h"
const struct environment *own_environment(void);

/* The path of a file that lives in memory for as long as this process, and so leaves no litter. */
const char *scratch_memory_file(const char *name, const void *bytes, size_t size,
                                struct error *error);

/* The variables that say where drivers keep their compiled kernels. */
enum { CACHE_VARIABLES = 6 };
extern const char *const scratch_cache_variables[CACHE_VARIABLES];
