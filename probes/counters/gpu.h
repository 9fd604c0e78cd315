/* A GPU meter reads one GPU's own counters, from NVML or from amdgpu's files. Only workers may use
 * one. */
#pragma once

#include "base/list.h"

/* NaN or NULL for what this GPU does not give. */
struct gpu_reading {
    double busy_share; /* of a recent window of up to a second, in which any kernel ran */
    double used_bytes, total_bytes; /* by all processes */
    double clock_mhz, max_clock_mhz;
    const char *throttling; /* "" for none */
};

struct gpu_meter {
    void *nvml_device;
    const char *sysfs_folder;
};

/* `pci_address` is like 0000:01:00.0. */
bool gpu_meter_open(struct gpu_meter *meter, const char *root, const char *pci_address,
                    struct error *error);

/* The vendor's and the model's numbers, such as 10de:2330, from sysfs or else NVML; or NULL. */
const char *gpu_pci_id(const char *root, const char *pci_address);

/* Allocates nothing, and may be called from any one thread. */
struct gpu_reading gpu_meter_read(const struct gpu_meter *meter);

/* What NVML counts to this process. NaN where it cannot tell, as in most containers. */
double gpu_meter_own_bytes(const struct gpu_meter *meter);

typedef LIST(struct gpu_meter) gpu_meter_list;

/* A meter for every GPU that has counters. Fails if there is none. */
bool gpu_meters_open(gpu_meter_list *meters, const char *root, struct error *error);

/* The busy share of the busiest, and the used memory of all that give theirs. */
struct gpu_reading gpu_meters_read(const gpu_meter_list *meters);
