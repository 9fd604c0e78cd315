#include "probes/counters/room.h"

#include "probes/counters/process.h"
#include "probes/host/cgroup.h"
#include "probes/host/sysfile.h"

#include <math.h>
#include <sys/resource.h>

struct memory_room room_for_address_space(void)
{
    double limit = memory_soft_limit(RLIMIT_AS);
    return (struct memory_room){.bytes = fmin(limit, 0x1p47) - process_address_space_bytes(),
                                .limit = isinf(limit) ? "the address space" : "ulimit -v"};
}

struct memory_room room_for_mappings(void)
{
    return (struct memory_room){.bytes = sysfile_number("/proc/sys/vm/max_map_count") -
                                         process_mappings(),
                                .limit = "vm.max_map_count"};
}

struct memory_room room_for_descriptors(void)
{
    return (struct memory_room){.bytes = memory_soft_limit(RLIMIT_NOFILE) - process_descriptors(),
                                .limit = "ulimit -n"};
}

struct memory_room room_for_threads(const char *root)
{
    double most = fmin(memory_soft_limit(RLIMIT_NPROC),
                       fmin(sysfile_number("%s/proc/sys/kernel/threads-max", root),
                            sysfile_number("%s/proc/sys/kernel/pid_max", root)));
    double in_system = most - process_threads();
    double in_group = cgroup_read_limits(root).task_room;
    if (in_group < in_system)
        return (struct memory_room){.bytes = in_group, .limit = "the cgroup's pids.max"};
    return (struct memory_room){.bytes = in_system, .limit = "the limit on threads"};
}
