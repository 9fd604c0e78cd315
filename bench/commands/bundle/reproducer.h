/* A reproducer is one file that shows a fault without treeprobe. It is in C, unless the engine is a
 * Python package. */
#pragma once

#include "bench/commands/bundle/privacy.h"
#include "bench/commands/bundle/rerun.h"

struct reproducer {
    const char *build_line; /* NULL if there is no reproducer in C */
    bool is_python;
    bool needs_library; /* the line takes the engine's library from $LIBRARY */
    const char *remark; /* what came of trying it, or why there is none */
    const char *kernel_name,
        *kernels; /* the last that was launched, and the source of all; or NULL */
};

/* Writes reproducer.c and kernels.cl in the folder, as far as the fault has them. If `is_here`, it
 * runs the fault once more to record its OpenCL calls, and then tries the reproducer. */
bool reproducer_make(struct rerun *rerun, const struct fault *fault, const struct result *origin,
                     bool is_here, struct privacy *privacy, const char *scratch, const char *folder,
                     struct reproducer *made, struct error *error);
