#include "kernels/checks/budget.h"

#include "base/text.h"
#include "base/units.h"
#include "probes/counters/gpu.h"
#include "probes/counters/process.h"
#include "probes/host/memory.h"

#include <math.h>

/* The limit is enough to cross the 4 GiB mark. More would only take time. */
static const double MOST_HOST_BYTES = 0x1.1p32, QUICK_HOST_BYTES = 0x1p28;

/* This is about what our own context and a desktop take. */
static const double IDLE_GPU_BYTES = 0x1.8p30;

static struct memory_budget budget_of_host(const struct check_context *checker)
{
    struct memory_room room = memory_room("");
    if (room.counts_mappings)
        room.bytes -= process_address_space_bytes();
    double most = fmin(checker->quick ? QUICK_HOST_BYTES : MOST_HOST_BYTES,
                       0.9 * checker->device->global_memory_bytes);
    double to_touch = fmax(fmin(room.bytes / 3, most), 0);
    return (struct memory_budget){
        .to_create = fmax(room.bytes / 2, to_touch),
        .to_touch = to_touch,
        .surely_free = true,
        .reason = text_format("it uses the host's memory, of which %s allows %s", room.limit,
                              show_bytes(room.bytes)),
    };
}

struct memory_budget memory_budget_for(const struct check_context *checker)
{
    if (device_shares_host_memory(checker->device))
        return budget_of_host(checker);
    struct gpu_meter meter;
    struct error no_meter = {0};
    gpu_meter_open(&meter, "", device_pci_address(checker->device), &no_meter);
    struct gpu_reading reading = gpu_meter_read(&meter);
    return memory_budget_of_gpu(checker->device->global_memory_bytes,
                                reading.total_bytes - reading.used_bytes);
}

struct memory_budget memory_budget_of_gpu(double total_bytes, double free_bytes)
{
    if (isnan(free_bytes))
        return (struct memory_budget){.to_create = 0.6 * total_bytes,
                                      .to_touch = 0.6 * total_bytes,
                                      .reason =
                                          "its free memory is unknown, and others may be using it"};
    double used = total_bytes - free_bytes;
    if (used > fmin(IDLE_GPU_BYTES, total_bytes / 4))
        return (struct memory_budget){.to_create = free_bytes / 4,
                                      .to_touch = free_bytes / 4,
                                      .reason =
                                          text_format("others hold %s of it", show_bytes(used))};
    double bytes = 0.85 * fmin(free_bytes, total_bytes);
    return (struct memory_budget){.to_create = bytes,
                                  .to_touch = bytes,
                                  .surely_free = true,
                                  .reason = "some is always left for others"};
}
