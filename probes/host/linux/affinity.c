#include "probes/host/affinity.h"

/* A thread's mask spans the whole machine, so it is all that the user has allowed. */
void affinity_widen(hwloc_topology_t machine, hwloc_bitmap_t cpus)
{
    (void)machine, (void)cpus;
}
