#include "bench/supervisor/shortage.h"

#include "base/text.h"
#include "base/units.h"
#include "probes/host/cgroup.h"
#include "probes/host/memory.h"

#include <math.h>

/* How C++, XGBoost, the C library, LLVM, OpenCL and the OpenMP runtimes say that an allocation
 * failed. A thread that cannot start has found no room for its stack. */
static const char *const allocation_failures[] = {
    "bad_alloc",
    "bad_malloc",
    "Cannot allocate memory",
    "cannot allocate memory",
    "LLVM ERROR: out of memory",
    "CL_OUT_OF_HOST_MEMORY",
    "libgomp: Out of memory",
    "libgomp: Thread creation failed",
    "Memory allocation failed",
};

static bool tells_of_failed_allocation(const struct status *failure)
{
    for (size_t i = 0; i < COUNT_OF(allocation_failures); i++)
        if (text_has(failure->log, allocation_failures[i]) ||
            text_has(failure->reason, allocation_failures[i]))
            return true;
    return false;
}

/* A person or a watchdog sends the same signal, so the kernel must have counted the kill. Where it
 * keeps no count, a cgroup's limit is evidence enough. */
static const char *explain_kill(const char *root, double kills_before)
{
    double limit = cgroup_read_limits(root).memory_bytes;
    double new_kills = memory_kill_count(root) - kills_before;
    bool was_for_memory = isnan(new_kills) ? isfinite(limit) : new_kills > 0;
    if (!was_for_memory)
        return NULL;
    if (isfinite(limit))
        return text_format("the system killed it, and the cgroup's memory limit is %s",
                           show_bytes(limit));
    return text_format("the system killed it, and the machine has %s of available memory",
                       show_bytes(memory_room(root).bytes));
}

/* Without a limit, an allocation fails only if its size is absurd, and that is a fault. */
static const char *explain_failed_allocation(const char *root)
{
    struct memory_room room = memory_mapping_room(root);
    if (isinf(room.bytes))
        return NULL;
    return text_format("an allocation failed, and %s allows %s", room.limit,
                       show_bytes(room.bytes));
}

struct status shortage_recognise(const char *root, struct status failure,
                                 struct process_status ending, double kills_before)
{
    if (failure.outcome != OUTCOME_CRASHED && failure.outcome != OUTCOME_ERROR)
        return failure;
    const char *reason = NULL;
    if (process_may_lack_memory(ending))
        reason = explain_kill(root, kills_before);
    else if (tells_of_failed_allocation(&failure))
        reason = explain_failed_allocation(root);
    if (!reason)
        return failure;
    return (struct status){.outcome = OUTCOME_SKIPPED,
                           .is_shortage = true,
                           .reason = reason,
                           .phase = failure.phase,
                           .log = failure.log};
}
