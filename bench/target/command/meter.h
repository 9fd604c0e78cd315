/* The GPUs' counters while a command runs. NVML is a driver's library, so a worker reads them, and
 * sends a message for each reading. */
#pragma once

#include "bench/target/site.h"

struct meter {
    struct child worker; /* its id is 0 if there is none */
    struct meter_reading reading;
};

/* Returns once the first reading is in. If there can be none, the result's watch says why. */
bool meter_start(struct site *site, bool is_first_run, struct meter *meter, struct error *error);

/* Sets the mean busy share since the last call, and the latest memory. */
void meter_update(struct meter *meter);

/* It follows `meter_start`, even after a failure, and may be called twice. */
void meter_stop(struct meter *meter);
