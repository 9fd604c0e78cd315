/* Which CPUs this process may use, in the one respect in which hwloc leaves that to its caller. */
#pragma once

#include <hwloc.h>

/* Takes the CPUs that the calling thread is bound to, and adds those that it may be moved to. */
void affinity_widen(hwloc_topology_t machine, hwloc_bitmap_t cpus);
