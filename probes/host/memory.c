#include "probes/host/memory.h"

#include "probes/host/cgroup.h"
#include "probes/host/sysfile.h"

#include <math.h>
#include <sys/resource.h>

static double meminfo_bytes(const char *root, const char *key)
{
    char text[8192];
    sysfile_read(text, sizeof text, "%s/proc/meminfo", root);
    return 1024 * sysfile_find_number(text, key);
}

double memory_soft_limit(int resource)
{
    struct rlimit limit = {.rlim_cur = RLIM_INFINITY};
    getrlimit((__rlimit_resource_t)resource, &limit);
    return limit.rlim_cur == RLIM_INFINITY ? (double)INFINITY : (double)limit.rlim_cur;
}

struct memory_room memory_room(const char *root)
{
    bool strict = sysfile_number("%s/proc/sys/vm/overcommit_memory", root) == 2;
    double uncommitted = meminfo_bytes(root, "CommitLimit") - meminfo_bytes(root, "Committed_AS");
    const struct memory_room rooms[] = {
        {meminfo_bytes(root, "MemAvailable"), "available memory", false},
        {cgroup_read_limits(root).memory_room_bytes, "the cgroup's memory limit", false},
        {memory_soft_limit(RLIMIT_AS), "ulimit -v", true},
        {memory_soft_limit(RLIMIT_DATA), "ulimit -d", true},
        {strict ? uncommitted : (double)INFINITY, "vm.overcommit_memory=2", false},
    };
    struct memory_room tightest = {.bytes = INFINITY, .limit = "no known limit"};
    for (size_t i = 0; i < COUNT_OF(rooms); i++)
        if (rooms[i].bytes < tightest.bytes)
            tightest = rooms[i];
    return tightest;
}

void memory_probe(const char *root, fact_list *facts, struct error *error)
{
    struct memory_room room = memory_room(root);
    const struct {
        const char *key;
        double bytes;
    } sizes[] = {
        {"memory.total", meminfo_bytes(root, "MemTotal")},
        {"memory.available", meminfo_bytes(root, "MemAvailable")},
        {"memory.swap", meminfo_bytes(root, "SwapTotal")},
        {"memory.cgroup_limit", cgroup_read_limits(root).memory_bytes},
        {"memory.address_space_limit", memory_soft_limit(RLIMIT_AS)},
        {"memory.data_limit", memory_soft_limit(RLIMIT_DATA)},
        {"memory.usable", room.bytes},
    };
    for (size_t i = 0; i < COUNT_OF(sizes); i++) {
        if (isnan(sizes[i].bytes))
            fact_add_unknown(facts, sizes[i].key, "not in /proc/meminfo", error);
        else if (isinf(sizes[i].bytes))
            fact_add_text(facts, sizes[i].key, "none", error);
        else
            fact_add_number(facts, sizes[i].key, sizes[i].bytes, "bytes", error);
    }
    fact_add_text(facts, "memory.bound_by", room.limit, error);
}
