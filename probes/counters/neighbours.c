#include "probes/counters/neighbours.h"

#include "base/os/clock.h"
#include "base/os/self.h"
#include "base/text.h"
#include "probes/counters/nvml.h"
#include "probes/counters/program_name.h"

#include <math.h>
#include <stdlib.h>
#include <time.h>

enum { MOST_PROCESSES = 64, MOST_LOADS = 1024, MOST_NAMES = 3 };

/* A share below this counts as none, since it is often the trace of our previous worker. */
static const double IDLE_SHARE = 0.05;

/* The longest window that a GPU averages over, and a little more. */
static const double WINDOW_S = 1.1, POLL_S = 0.02;

/* A program that computes holds more than this for its context alone. */
static const double EMPTY_BYTES = 0x1p26;

struct process_ids {
    unsigned items[MOST_PROCESSES];
    size_t count;
};

static bool has_id(const struct process_ids *ids, unsigned id)
{
    for (size_t i = 0; i < ids->count; i++)
        if (ids->items[i] == id)
            return true;
    return false;
}

static void add_id(struct process_ids *ids, unsigned id)
{
    if (ids->count < MOST_PROCESSES && !has_id(ids, id))
        ids->items[ids->count++] = id;
}

static struct process_ids list_processes(const struct gpu_meter *meter)
{
    nvml_process_lister *const listers[] = {nvml.DeviceGetComputeRunningProcesses_v3,
                                            nvml.DeviceGetGraphicsRunningProcesses_v3};
    struct process_ids ids = {0};
    for (size_t i = 0; i < COUNT_OF(listers); i++) {
        struct nvml_process processes[NVML_MOST_PROCESSES];
        size_t count = nvml_list_processes(listers[i], meter->nvml_device, processes);
        for (size_t j = 0; j < count; j++)
            if (processes[j].id != (unsigned)self_id())
                add_id(&ids, processes[j].id);
    }
    return ids;
}

static const char *name_process(const char *root, unsigned id)
{
    const char *name = program_name_of(root, id);
    if (name)
        return text_format("%s (process %u)", name, id);
    return text_format("process %u", id);
}

static const char *name_processes(const char *root, const struct process_ids *ids)
{
    const char *names = NULL;
    for (size_t i = 0; i < MIN_OF(ids->count, MOST_NAMES); i++)
        names = text_join(names, ", ", name_process(root, ids->items[i]));
    if (ids->count > MOST_NAMES)
        return text_format("%s and %zu more", names, ids->count - MOST_NAMES);
    return names;
}

const char *neighbours_names(const struct gpu_meter *meter, const char *root)
{
    struct process_ids ids = list_processes(meter);
    return name_processes(root, &ids);
}

struct gpu_memory neighbours_memory(const struct gpu_meter *meter)
{
    struct nvml_memory memory = {.version = NVML_MEMORY_VERSION};
    if (meter->nvml_device && nvml.DeviceGetMemoryInfo_v2 &&
        nvml.DeviceGetMemoryInfo_v2(meter->nvml_device, &memory) == 0)
        return (struct gpu_memory){.total_bytes = (double)memory.total,
                                   .free_bytes = (double)memory.free,
                                   .held_bytes = (double)memory.used};
    struct gpu_reading reading = gpu_meter_read(meter);
    return (struct gpu_memory){.total_bytes = reading.total_bytes,
                               .free_bytes = reading.total_bytes - reading.used_bytes,
                               .held_bytes = reading.used_bytes};
}

/* Sums what NVML has lately counted to these processes, and adds the busy ones to `busy`. Our
 * previous worker is not among them, as it has ended. */
static double share_of(const struct gpu_meter *meter, const struct process_ids *ids,
                       struct process_ids *busy)
{
    struct nvml_process_load loads[MOST_LOADS];
    unsigned count = COUNT_OF(loads);
    unsigned long long since_us = (unsigned long long)(time(NULL) - 1) * 1000000;
    if (ids->count == 0 || !nvml.DeviceGetProcessUtilization ||
        nvml.DeviceGetProcessUtilization(meter->nvml_device, loads, &count, since_us) != 0)
        return 0;
    double share = 0;
    for (unsigned i = 0; i < count; i++)
        if (loads[i].busy_percent > 0 && has_id(ids, loads[i].id) && !has_id(busy, loads[i].id)) {
            add_id(busy, loads[i].id);
            share += loads[i].busy_percent / 100.0;
        }
    return fmin(share, 1);
}

struct neighbour_load neighbours_load(const struct gpu_meter *meter, const char *root,
                                      double idle_since)
{
    double share = gpu_meter_read(meter).busy_share;
    if (isnan(share))
        return (struct neighbour_load){.busy_share = NAN};
    if (share < IDLE_SHARE)
        return (struct neighbour_load){.busy_share = 0};
    /* A container may be shown no processes at all, but it is shown their memory. */
    struct process_ids ids = list_processes(meter);
    if (ids.count == 0 && neighbours_memory(meter).held_bytes < EMPTY_BYTES)
        return (struct neighbour_load){.busy_share = 0};
    struct process_ids busy = {0};
    double their_share = share_of(meter, &ids, &busy);
    if (their_share >= IDLE_SHARE)
        return (struct neighbour_load){.busy_share = their_share,
                                       .names = name_processes(root, &busy)};
    while (share >= IDLE_SHARE && clock_seconds() < idle_since + WINDOW_S) {
        clock_pause(POLL_S);
        share = gpu_meter_read(meter).busy_share;
    }
    if (share < IDLE_SHARE)
        return (struct neighbour_load){.busy_share = 0};
    return (struct neighbour_load){.busy_share = share, .names = name_processes(root, &ids)};
}
