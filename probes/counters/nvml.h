/* NVML is NVIDIA's management library, opened at run time. Only workers may load it. Each function
 * returns 0 on success. */
#pragma once

#include "base/error.h"

#include <stdlib.h>

enum { NVML_CLOCK_SM = 1, NVML_TEMPERATURE_GPU = 0 };

/* The id may be from another namespace than ours, as in most containers. */
struct nvml_process {
    unsigned id;
    unsigned long long bytes;
    unsigned instances[2];
};

struct nvml_process_load {
    unsigned id;
    unsigned long long at_us; /* since 1970 */
    unsigned busy_percent, other_percents[3];
};

/* The caller sets `version` to NVML_MEMORY_VERSION. `used` leaves out what the driver reserves. */
struct nvml_memory {
    unsigned version;
    unsigned long long total, reserved, free, used;
};

enum { NVML_MEMORY_VERSION = sizeof(struct nvml_memory) | 2 << 24 };

struct nvml_pci {
    char short_address[16];
    unsigned domain, bus, device;
    unsigned device_and_vendor, subsystem;
    char address[32];
};

/* Call it through `nvml_list_processes`. */
typedef int nvml_process_lister(void *device, unsigned *count, struct nvml_process *processes);

extern struct nvml {
    int (*Init_v2)(void);
    const char *(*ErrorString)(int status);
    int (*DeviceGetCount_v2)(unsigned *count);
    int (*DeviceGetHandleByIndex_v2)(unsigned index, void **device);
    int (*DeviceGetHandleByPciBusId_v2)(const char *address, void **device);
    int (*DeviceGetUtilizationRates)(void *device, unsigned gpu_and_memory[2]);
    int (*DeviceGetMemoryInfo)(void *device, unsigned long long total_free_used[3]);
    int (*DeviceGetClockInfo)(void *device, int clock, unsigned *mhz);
    int (*DeviceGetMaxClockInfo)(void *device, int clock, unsigned *mhz);

    /* Driver 535 gave this function a new name, and deprecated the old one. Either may be NULL. */
    int (*DeviceGetCurrentClocksEventReasons)(void *device, unsigned long long *reasons);
    int (*DeviceGetCurrentClocksThrottleReasons)(void *device, unsigned long long *reasons);

    /* An old driver may leave these NULL. */
    nvml_process_lister *DeviceGetComputeRunningProcesses_v3;
    nvml_process_lister *DeviceGetGraphicsRunningProcesses_v3;
    int (*DeviceGetProcessUtilization)(void *device, struct nvml_process_load *loads,
                                       unsigned *count, unsigned long long since_us);
    int (*DeviceGetMemoryInfo_v2)(void *device, struct nvml_memory *memory);
    int (*DeviceGetTotalEnergyConsumption)(void *device, unsigned long long *millijoules);
    int (*DeviceGetPciInfo_v3)(void *device, struct nvml_pci *pci);
    int (*DeviceGetTemperature)(void *device, int sensor, unsigned *celsius);
    int (*DeviceGetPowerUsage)(void *device, unsigned *milliwatts);

    /* These are never called. Which of them a driver has shows how long its processes are. */
    void (*DeviceGetConfComputeMemSizeInfo)(void);
    void (*DeviceGetRunningProcessDetailList)(void);
} nvml;

/* Fills `nvml`, and starts the library. */
bool nvml_load(struct error *error);

enum { NVML_MOST_PROCESSES = 256 };

/* Gives their number, which is 0 on failure, and for a lister that is NULL. */
size_t nvml_list_processes(nvml_process_lister *lister, void *device,
                           struct nvml_process processes[NVML_MOST_PROCESSES]);
