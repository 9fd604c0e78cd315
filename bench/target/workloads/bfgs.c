/* The plan of the BFGS workload. A shape is the number of unknowns. */
#include "bench/target/workloads/workload_plan.h"

static const struct preset_row full_preset[] = {
    {.shape = {{64}}, .where = EVERYWHERE},
    {.shape = {{256}}, .where = EVERYWHERE},
    {.shape = {{512}}, .where = EVERYWHERE},
    {.shape = {{1024}}, .where = EVERYWHERE | SWEEP_THREADS},
    {.shape = {{2048}}, .where = EVERYWHERE},
    {.shape = {{4096}}, .where = ON_CPU_AND_GPU},
    {.shape = {{6144}}, .where = ON_CPU_AND_GPU},
    {.shape = {{12288}}, .where = ON_GPU | ON_MANY_CPUS},
    {.shape = {{24576}}, .where = ON_GPU},
    {.where = 0},
};

static const struct preset_row quick_preset[] = {
    {.shape = {{64}}, .where = EVERYWHERE},
    {.shape = {{256}}, .where = EVERYWHERE},
    {.shape = {{512}}, .where = EVERYWHERE},
    {.shape = {{1024}}, .where = EVERYWHERE | SWEEP_THREADS},
    {.where = 0},
};

/* A device's matrix is split over as many buffers as it needs. */
static struct memory_need estimate_memory(const struct case_spec *spec)
{
    double bytes = job_bfgs_bytes(spec);
    if (case_is_on_cpu(spec))
        return (struct memory_need){.host_bytes = bytes};
    return (struct memory_need){.device_bytes = bytes};
}

static double cells_touched(const struct case_spec *spec)
{
    return (double)(spec->unknowns + 5000) * (double)spec->unknowns;
}

const struct workload_plan bfgs_plan = {
    .presets = {[PRESET_FULL] = full_preset, [PRESET_QUICK] = quick_preset},
    .sample_job = JOB_BFGS,
    .estimate_memory = estimate_memory,
    .cells_touched = cells_touched,
    .yardstick_section = "bandwidth",
};
