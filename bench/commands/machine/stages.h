/* The stages that find out what there is to measure. Every measuring command begins with them. */
#pragma once

#include "bench/commands/suite/suite.h"

/* stage.c: adds the host's facts and the OpenCL devices to the result, and says why any is missing.
 */
suite_stage stage_probe;

/* backends.c: pairs each engine with the devices that it can use. */
suite_stage stage_choose_backends;

/* The variables that say where drivers keep their compiled kernels now all name this folder. */
void redirect_kernel_caches(struct environment *environment, const char *folder,
                            struct error *error);
