#include "probes/host/topology.h"

#include "base/os/environment.h"
#include "probes/host/affinity.h"

#include <hwloc.h>
#include <stdio.h>
#include <stdlib.h>

struct ranked_cpu {
    hwloc_obj_t unit;
    unsigned sibling; /* how many allowed CPUs of the same core come before it */
    int speed;        /* higher is faster */
};

struct topology {
    hwloc_topology_t machine;
    hwloc_bitmap_t allowed;
    hwloc_bitmap_t unpinned; /* the binding that the opening thread had */
    struct ranked_cpu *cpus;
    unsigned count;
};

static int by_rank(const void *left, const void *right)
{
    const struct ranked_cpu *a = left;
    const struct ranked_cpu *b = right;
    if (a->sibling != b->sibling)
        return (int)a->sibling - (int)b->sibling;
    if (a->speed != b->speed)
        return b->speed - a->speed;
    return (int)a->unit->logical_index - (int)b->unit->logical_index;
}

static struct ranked_cpu describe_cpu(const struct topology *topology, hwloc_obj_t unit)
{
    struct ranked_cpu cpu = {.unit = unit};
    if (unit->parent->type == HWLOC_OBJ_CORE)
        for (hwloc_obj_t other = unit->prev_sibling; other; other = other->prev_sibling)
            cpu.sibling += hwloc_bitmap_isset(topology->allowed, other->os_index) != 0;
    int kind = hwloc_cpukinds_get_by_cpuset(topology->machine, unit->cpuset, 0);
    if (kind >= 0)
        hwloc_cpukinds_get_info(topology->machine, (unsigned)kind, NULL, &cpu.speed, NULL, NULL, 0);
    return cpu;
}

static bool rank_cpus(struct topology *topology, struct error *error)
{
    int units = hwloc_get_nbobjs_by_type(topology->machine, HWLOC_OBJ_PU);
    topology->cpus = allocate((size_t)units, sizeof *topology->cpus, error);
    if (!topology->cpus)
        return false;
    hwloc_obj_t unit = NULL;
    while ((unit = hwloc_get_next_obj_by_type(topology->machine, HWLOC_OBJ_PU, unit)))
        if (hwloc_bitmap_isset(topology->allowed, unit->os_index))
            topology->cpus[topology->count++] = describe_cpu(topology, unit);
    qsort(topology->cpus, topology->count, sizeof *topology->cpus, by_rank);
    return topology->count > 0 || FAIL(error, ERROR_FAILED, "hwloc lists no CPU that we may use");
}

void topology_forbid_plugins(struct environment *environment, struct error *error)
{
    if (!environment_get(environment, "HWLOC_PLUGINS_PATH"))
        environment_set(environment, "HWLOC_PLUGINS_PATH", "", error);
}

static bool load(struct topology *topology, struct error *error)
{
    topology->allowed = hwloc_bitmap_alloc_full();
    topology->unpinned = hwloc_bitmap_alloc_full();
    if (!topology->allowed || !topology->unpinned || hwloc_topology_init(&topology->machine) != 0 ||
        hwloc_topology_set_flags(topology->machine, HWLOC_TOPOLOGY_FLAG_INCLUDE_DISALLOWED) != 0 ||
        hwloc_topology_load(topology->machine) != 0)
        return FAIL(error, ERROR_FAILED, "hwloc cannot read the CPU topology");
    /* hwloc applies the cpuset but not the affinity mask, which is what taskset changes. */
    if (hwloc_topology_is_thissystem(topology->machine))
        hwloc_get_cpubind(topology->machine, topology->unpinned, HWLOC_CPUBIND_THREAD);
    hwloc_bitmap_copy(topology->allowed, topology->unpinned);
    affinity_widen(topology->machine, topology->allowed);
    hwloc_bitmap_and(topology->allowed, topology->allowed,
                     hwloc_topology_get_allowed_cpuset(topology->machine));
    return true;
}

struct topology *topology_open(struct error *error)
{
    struct topology *topology = allocate(1, sizeof *topology, error);
    if (topology && load(topology, error) && rank_cpus(topology, error))
        return topology;
    topology_close(topology);
    return NULL;
}

void topology_close(struct topology *topology)
{
    if (!topology)
        return;
    if (topology->machine)
        hwloc_topology_destroy(topology->machine);
    hwloc_bitmap_free(topology->allowed);
    hwloc_bitmap_free(topology->unpinned);
    free(topology->cpus);
    free(topology);
}

static unsigned count_of(const struct topology *topology, hwloc_obj_type_t type)
{
    int count = hwloc_get_nbobjs_by_type(topology->machine, type);
    return count > 0 ? (unsigned)count : 0;
}

struct cpu_counts topology_count(const struct topology *topology)
{
    struct cpu_counts counts = {
        .packages = count_of(topology, HWLOC_OBJ_PACKAGE),
        .numa_nodes = count_of(topology, HWLOC_OBJ_NUMANODE),
        .cores = count_of(topology, HWLOC_OBJ_CORE),
        .threads = count_of(topology, HWLOC_OBJ_PU),
        .allowed_threads = topology->count,
    };
    int kinds = hwloc_cpukinds_get_nr(topology->machine, 0);
    counts.core_kinds = kinds > 1 ? (unsigned)kinds : 1;
    for (unsigned i = 0; i < topology->count && topology->cpus[i].sibling == 0; i++) {
        counts.allowed_cores++;
        counts.allowed_fast_cores += topology->cpus[i].speed == topology->cpus[0].speed;
    }
    for (hwloc_obj_t above = topology->cpus[0].unit; above; above = above->parent) {
        if (hwloc_obj_type_is_dcache(above->type) && above->attr->cache.depth <= 3)
            counts.cache_bytes[above->attr->cache.depth - 1] = above->attr->cache.size;
        const char *model = hwloc_obj_get_info_by_name(above, "CPUModel");
        if (model)
            snprintf(counts.model, sizeof counts.model, "%s", model);
    }
    return counts;
}

static void bind_thread(const struct topology *topology, uintptr_t handle, hwloc_cpuset_t cpus)
{
    /* NOLINTNEXTLINE(performance-no-int-to-ptr): on Windows a thread's handle is a pointer */
    hwloc_set_thread_cpubind(topology->machine, (hwloc_thread_t)handle, cpus, 0);
}

void topology_pin(const struct topology *topology, uintptr_t thread_handle, unsigned rank)
{
    hwloc_obj_t unit = topology->cpus[rank % topology->count].unit;
    bind_thread(topology, thread_handle, unit->cpuset);
}

void topology_unpin(const struct topology *topology, uintptr_t thread_handle)
{
    bind_thread(topology, thread_handle, topology->unpinned);
}

unsigned topology_cpu_at(const struct topology *topology, unsigned rank)
{
    return topology->cpus[rank % topology->count].unit->os_index;
}
