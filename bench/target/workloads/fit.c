#include "bench/target/workloads/fit.h"

#include "base/text.h"
#include "base/units.h"
#include "bench/target/workloads/workload_plan.h"
#include "reports/result/workload.h"

/* A thread needs its stack, and room to sort a sample of the table. */
enum { PROGRAM_BYTES = 32 << 20, THREAD_BYTES = 4 << 20 };

static struct memory_need need_of(const struct case_spec *spec)
{
    return workload_plan_of(spec->workload)->estimate_memory(spec);
}

/* `device` is NULL unless the case runs on OpenCL. */
typedef double bytes_needed(const struct device *device, const struct case_spec *spec);

static double host_bytes(const struct device *device, const struct case_spec *spec)
{
    struct memory_need need = need_of(spec);
    double shared = device && device_shares_host_memory(device) ? need.device_bytes : 0;
    return PROGRAM_BYTES + (double)spec->threads * THREAD_BYTES + need.host_bytes + shared;
}

static double device_bytes(const struct device *device, const struct case_spec *spec)
{
    (void)device;
    return need_of(spec).device_bytes;
}

static size_t largest_size(bytes_needed *needed, const struct device *device,
                           const struct case_spec *spec, double bytes)
{
    struct case_spec resized = *spec;
    size_t fitting = 0;
    for (size_t step = (size_t)1 << 28; step > 0; step /= 2) {
        parameter_set(&resized, workload_of(spec)->parameters, (double)(fitting + step));
        if (needed(device, &resized) <= bytes)
            fitting += step;
    }
    return fitting;
}

size_t fit_largest_size(const struct case_spec *spec, double bytes)
{
    return largest_size(host_bytes, NULL, spec, bytes);
}

static const char *objection_of(bytes_needed *needed, const struct device *device,
                                const struct case_spec *spec, struct memory_room room)
{
    double bytes = needed(device, spec);
    if (!(bytes > room.bytes))
        return NULL;
    const char *width = spec->columns ? text_format("at %zu columns, ", spec->columns) : "";
    return text_format("it needs about %s, and %s allows %s; %sup to %zu %ss fit",
                       show_bytes(bytes), room.limit, show_bytes(room.bytes), width,
                       largest_size(needed, device, spec, room.bytes),
                       workload_of(spec)->size_noun);
}

const char *fit_objection(const struct result *result, const struct case_spec *spec,
                          struct memory_room room)
{
    if (workload_of(spec)->is_users_own)
        return NULL;
    const struct device *device = result_device(result, spec->device);
    const char *reason = objection_of(host_bytes, device, spec, room);
    if (reason || !device)
        return reason;
    double largest = need_of(spec).largest_buffer_bytes;
    if (largest > device->max_allocation_bytes)
        return text_format(
            "its histograms or trees need one buffer of %s, and the device allows %s",
            show_bytes(largest), show_bytes(device->max_allocation_bytes));
    struct memory_room device_room = {.bytes = device->global_memory_bytes,
                                      .limit = "the device's memory"};
    return objection_of(device_bytes, device, spec, device_room);
}
