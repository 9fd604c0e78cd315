/* An energy meter says how many joules a GPU and the CPU's packages took over a span of time. The
 * counters cover the whole part, with its idle power and other programs' work.
 *
 *   Source                  Gives                            Shortest span
 *   NVML, from Volta on     millijoules, every 0.1 s or so   1 s
 *   amdgpu's power1_input   microwatts at that moment        1 s
 *   its power1_average      microwatts, smoothed             3 s
 *   RAPL's energy_uj        microjoules, every 1 ms or so    0.1 s
 *
 * Since Linux 5.10, only root may read RAPL unless an administrator has allowed it. */
#pragma once

#include "base/os/thread.h"
#include "probes/counters/gpu.h"

#include <stdatomic.h>

enum { MAX_ENERGY_PACKAGES = 16 };

struct package_counter {
    const char *folder;
    double first_joules;
};

/* It must stay where it is from `energy_start` until `energy_stop`. */
struct energy_meter {
    double started_at;

    struct package_counter packages[MAX_ENERGY_PACKAGES];
    size_t package_count;

    void *nvml_device;
    double first_nvml_joules;

    /* amdgpu has no counter in hwmon, so a thread adds up its power. */
    const char *power_file;
    double shortest_power_span_s, summed_joules, polled_s;
    struct thread poller;
    atomic_bool is_stopping;
};

/* NaN for a part that has no counter that we may read, or if the span does not suit its counter. */
struct energy {
    double gpu_joules, cpu_joules;
};

/* A `gpu` that is all zeros stands for none. `energy_stop` must follow. */
void energy_start(struct energy_meter *meter, const char *root, const struct gpu_meter *gpu);
struct energy energy_stop(struct energy_meter *meter);

/* The packages' mean power since the start or the last call. A meter without a GPU that is only
 * read in this way needs no `energy_stop`. */
double energy_cpu_watts(struct energy_meter *meter);
