/* Which Python a command works in, and so whose libraries it measures. In order:
 *
 *   1. the one that --python names;
 *   2. that of the environment into which pip has installed treeprobe;
 *   3. the first python3 on the path. */
#pragma once

#include "bench/commands/suite/suite.h"
#include "bench/engines/engine.h"

/* A path, or a name to look up on the suite's PATH. */
const char *suite_python(const struct suite *suite);

/* As `engine_locate`, for that Python. NULL if --python names one that lacks the library. */
const char *suite_locate_library(const struct suite *suite, const struct engine *engine);
