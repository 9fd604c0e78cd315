/* A device's sensors say how fast it is clocked, how hot it is, what power it takes, and whether it
 * is being held back. Only workers may read them.
 *
 *   Device   Clock             Temperature   Power   Reason for throttling
 *   NVIDIA   NVML              NVML          NVML    NVML
 *   AMD      pp_dpm_sclk       hwmon         hwmon   none
 *   Intel    gt_act_freq_mhz   hwmon         none    none
 *   CPU      cpufreq           hwmon         RAPL    Intel's thermal_throttle */
#pragma once

#include "probes/counters/energy.h"

/* NaN or NULL for what the device does not give. */
struct sensor_reading {
    double clock_mhz, max_clock_mhz, celsius, watts;
    const char *throttling; /* "" for none */
};

struct sensors {
    const char *root;
    const char *pci_address;
    bool are_of_cpu;
    struct gpu_meter gpu;

    /* Of the CPU, as they stood at the last reading. */
    struct energy_meter energy;
    double throttle_count;
};

/* Nothing needs closing. `pci_address` may be NULL, and then nothing is known. */
void sensors_open_gpu(struct sensors *sensors, const char *root, const char *pci_address);
void sensors_open_cpu(struct sensors *sensors, const char *root);

/* The CPU's power and throttling are those since the last reading. */
struct sensor_reading sensors_read(struct sensors *sensors);
