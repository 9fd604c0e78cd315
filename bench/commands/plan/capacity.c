#include "bench/commands/plan/capacity.h"

#include "bench/target/workloads/workload_plan.h"

#include <math.h>

static struct memory_need need_of(const char *device, size_t rows)
{
    struct case_spec spec = {.engine = REFERENCE_ENGINE, .device = device, .threads = 1};
    shape_apply((struct shape){{(double)rows}}, WORKLOAD_TREES, &spec);
    return trees_plan.estimate_memory(&spec);
}

/* So many rows that all other memory is as nothing beside theirs. */
enum { MANY_ROWS = 100000000 };

void capacity_work_out(struct result *result)
{
    double host_bytes = fmin(fact_number(&result->environment, "memory.total"),
                             fact_number(&result->environment, "memory.cgroup_limit"));
    result->largest_table_rows =
        floor(MANY_ROWS * host_bytes / need_of(CPU_DEVICE, MANY_ROWS).host_bytes);
    LIST_EACH (device, &result->devices)
        if (device->type == DEVICE_GPU)
            device->largest_table_rows = floor(MANY_ROWS * device->global_memory_bytes /
                                               need_of(device->id, MANY_ROWS).device_bytes);
}
