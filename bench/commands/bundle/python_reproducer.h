/* The reproducer of an engine that is a Python package is one Python file. It needs only that
 * package. */
#pragma once

#include "bench/commands/bundle/reproducer.h"

#define PYTHON_REPRODUCER "reproducer.py"

/* The spec is the fault's, without what is private. Tries the file out if `is_here`. */
void python_reproducer_make(const struct rerun *rerun, const struct fault *fault,
                            const struct case_spec *spec, bool is_here, const char *folder,
                            struct reproducer *made, struct error *error);
