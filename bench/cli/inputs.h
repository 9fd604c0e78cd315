/* The inputs of a command are all the files that its command line names. treeprobe replaces none of
 * them. Links and other spellings of a path count as that path. */
#pragma once

#include "bench/commands/suite/request.h"

/* The word of the request that names the file, or NULL. */
const char *inputs_find(const struct request *request, const char *path);
