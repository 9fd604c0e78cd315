/* The topology is the CPUs that this process may run on, with their cores and caches, as hwloc sees
 * them. */
#pragma once

#include "base/error.h"
#include "base/os/environment.h"

#include <stdint.h>

struct topology;

struct cpu_counts {
    unsigned packages, numa_nodes, cores, threads; /* of the machine */
    unsigned allowed_cores, allowed_threads;       /* within the cpuset and the affinity mask */
    unsigned allowed_fast_cores;                   /* of those, the ones of the fastest kind */
    unsigned core_kinds;
    size_t cache_bytes[3]; /* one data cache of each level; 0 where there is none */
    char model[128];
};

/* Some of hwloc's plug-ins map libOpenCL, which must be loaded only on purpose. Only a variable
 * turns them off, so only a worker may open the topology, and this is applied to its environment.
 */
void topology_forbid_plugins(struct environment *environment, struct error *error);

struct topology *topology_open(struct error *error);
void topology_close(struct topology *topology);
struct cpu_counts topology_count(const struct topology *topology);

/* Pins a thread to the CPU of the given rank. Ranks go through the cores, fastest kind first,
 * before any SMT sibling is used. A refusal is ignored: it costs speed, never a result. */
void topology_pin(const struct topology *topology, uintptr_t thread_handle, unsigned rank);
void topology_unpin(const struct topology *topology, uintptr_t thread_handle);

/* The operating system's number for the CPU of the given rank. */
unsigned topology_cpu_at(const struct topology *topology, unsigned rank);
