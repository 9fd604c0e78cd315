/* The GPUs' counters while a command runs. NVML is a driver's library, so a worker reads it, and
 * prints a line for each reading. */
#pragma once

#include "bench/run/spawn.h"
#include "bench/run/suite.h"

struct meter {
    struct child worker; /* its id is 0 if there is none */
    double busy_share, added_bytes;
};

/* Returns once the first reading is in. If there can be none, the result's watch says why. */
bool meter_start(struct suite *suite, struct meter *meter, struct error *error);

/* Sets the mean busy share since the last call, of the busiest GPU, and the latest memory. */
void meter_update(struct meter *meter);
void meter_stop(struct meter *meter);
