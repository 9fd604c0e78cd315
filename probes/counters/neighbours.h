/* A neighbour is another program on a GPU. A worker looks for neighbours before it opens the GPU
 * itself. Then every process on the GPU is a neighbour, and no process id has to match our own. */
#pragma once

#include "probes/counters/gpu.h"

/* NaN for what this GPU does not give. `held_bytes` is what programs hold. */
struct gpu_memory {
    double total_bytes, free_bytes, held_bytes;
};

struct gpu_memory neighbours_memory(const struct gpu_meter *meter);

/* Such as "python3 (process 812)", with commas between; NULL if none can be seen. */
const char *neighbours_names(const struct gpu_meter *meter, const char *root);

struct neighbour_load {
    double busy_share; /* NaN if the GPU does not say */
    const char *names; /* of the busy ones, or of all if the GPU does not say which are busy */
};

/* A GPU's busy share covers up to the last second, so it may still show our previous worker, which
 * had ended by `idle_since` on `clock_seconds`. If nothing else settles whose work the share shows,
 * this waits for the rest of that second. */
struct neighbour_load neighbours_load(const struct gpu_meter *meter, const char *root,
                                      double idle_since);
