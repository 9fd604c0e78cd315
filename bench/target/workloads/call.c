/* The plan for the user's own function. It has one case, and no preset. */
#include "bench/target/workloads/workload_plan.h"

/* What the function needs is not ours to know. */
static struct memory_need estimate_memory(const struct case_spec *spec)
{
    (void)spec;
    return (struct memory_need){0};
}

static double cells_touched(const struct case_spec *spec)
{
    (void)spec;
    return 0;
}

const struct workload_plan call_plan = {
    .sample_job = JOB_CALL,
    .estimate_memory = estimate_memory,
    .cells_touched = cells_touched,
};
