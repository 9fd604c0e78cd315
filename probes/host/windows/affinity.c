#include "probes/host/affinity.h"

#include <hwloc/windows.h>

/* A thread's mask covers one processor group, of at most 64 CPUs. A mask that leaves none of its
 * group out is the usual one, and then the other groups may be used too. */
void affinity_widen(hwloc_topology_t machine, hwloc_bitmap_t cpus)
{
    hwloc_bitmap_t group = hwloc_bitmap_alloc();
    int count = hwloc_windows_get_nr_processor_groups(machine, 0);
    for (int i = 0; group && i < count; i++)
        if (hwloc_windows_get_processor_group_cpuset(machine, (unsigned)i, group, 0) == 0 &&
            !hwloc_bitmap_iszero(group) && hwloc_bitmap_isincluded(group, cpus))
            hwloc_bitmap_fill(cpus);
    hwloc_bitmap_free(group);
}
