/* Whether a case fits in memory, worked out before it is tried. */
#include "base/text.h"
#include "base/units.h"
#include "bench/run/plan.h"
#include "kernels/gbt/cpu/trainer.h"
#include "kernels/gbt/opencl/trainer.h"
#include "probes/host/memory.h"

enum { HELD_OUT_ROWS = 50000, PROGRAM_BYTES = 32 << 20, THREAD_BYTES = 2 << 20 };

/* An outside library's use is not ours to know. This is about what XGBoost and LightGBM take. */
enum { OUTSIDE_BYTES_PER_CELL = 4, OUTSIDE_BYTES_PER_ROW = 64 };

static double matrix_bytes(size_t parameters)
{
    return sizeof(double) * (double)parameters * (double)(parameters + 32);
}

static double host_bytes(const struct device *device, const struct case_spec *spec, size_t rows)
{
    if (spec->workload == WORKLOAD_BFGS)
        return PROGRAM_BYTES +
               (!device || device_shares_host_memory(device) ? matrix_bytes(rows) : 0);
    const struct training *training = &spec->training;
    double table = (double)(rows + MIN_OF(rows / 4, HELD_OUT_ROWS)) * (double)(spec->columns + 1) *
                   sizeof(float);
    double model =
        8.0 * training->trees * (double)(1U << training->depth) + 2048.0 * (double)spec->columns;
    double fixed = PROGRAM_BYTES + (double)spec->threads * THREAD_BYTES + model;
    if (!case_is_reference(spec))
        return fixed + table +
               (double)rows *
                   (double)(OUTSIDE_BYTES_PER_CELL * spec->columns + OUTSIDE_BYTES_PER_ROW);
    if (!device)
        return fixed + table + gbt_cpu_bytes(rows, spec->columns, training, spec->threads);
    struct gbt_opencl_needs needs = gbt_opencl_needs(rows, spec->columns, training);
    return fixed + table + needs.host_bytes +
           (device_shares_host_memory(device) ? needs.device_bytes : 0);
}

static double device_bytes(const struct device *device, const struct case_spec *spec, size_t rows)
{
    (void)device;
    return spec->workload == WORKLOAD_BFGS
               ? matrix_bytes(rows)
               : gbt_opencl_needs(rows, spec->columns, &spec->training).device_bytes;
}

typedef double need(const struct device *device, const struct case_spec *spec, size_t rows);

static size_t most_rows(need *needed, const struct device *device, const struct case_spec *spec,
                        double bytes)
{
    size_t fitting = 0;
    for (size_t step = (size_t)1 << 28; step > 0; step /= 2)
        fitting += needed(device, spec, fitting + step) <= bytes ? step : 0;
    return fitting;
}

size_t plan_rows_that_fit(const struct case_spec *spec, double bytes)
{
    return most_rows(host_bytes, NULL, spec, bytes);
}

static const char *misfit(need *needed, const struct device *device, const struct case_spec *spec,
                          struct memory_room room)
{
    double bytes = needed(device, spec, spec->rows);
    if (!(bytes > room.bytes))
        return NULL;
    size_t fitting = most_rows(needed, device, spec, room.bytes);
    return text_format("it needs about %s, and %s allows %s; %s fit", show_bytes(bytes), room.limit,
                       show_bytes(room.bytes),
                       spec->workload == WORKLOAD_BFGS
                           ? text_format("up to %zu parameters", fitting)
                           : text_format("at %zu columns, up to %zu rows", spec->columns, fitting));
}

const char *plan_misfit(const struct result *result, const struct case_spec *spec)
{
    const struct device *device = result_device(result, spec->device);
    const char *reason = misfit(host_bytes, device, spec, memory_room(""));
    if (reason || !device || !case_is_reference(spec))
        return reason;
    double largest =
        gbt_opencl_needs(spec->rows, spec->columns, &spec->training).unsplittable_bytes;
    if (spec->workload == WORKLOAD_TREES && largest > device->max_allocation_bytes)
        return text_format(
            "its histograms or trees need one buffer of %s, and the device allows %s",
            show_bytes(largest), show_bytes(device->max_allocation_bytes));
    return misfit(device_bytes, device, spec,
                  (struct memory_room){device->global_memory_bytes, "the device's memory"});
}
