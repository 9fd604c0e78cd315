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

static struct memory_room tightest_of(const struct memory_room *rooms, size_t count)
{
    struct memory_room tightest = {.bytes = INFINITY, .limit = "no known limit"};
    for (size_t i = 0; i < count; i++)
        if (rooms[i].bytes < tightest.bytes)
            tightest = rooms[i];
    return tightest;
}

struct memory_room memory_mapping_room(const char *root)
{
    bool strict = sysfile_number("%s/proc/sys/vm/overcommit_memory", root) == 2;
    double uncommitted = meminfo_bytes(root, "CommitLimit") - meminfo_bytes(root, "Committed_AS");
    const struct memory_room rooms[] = {
        {.bytes = memory_soft_limit(RLIMIT_AS), .limit = "ulimit -v", .counts_mappings = true},
        {.bytes = memory_soft_limit(RLIMIT_DATA), .limit = "ulimit -d", .counts_mappings = true},
        {.bytes = strict ? uncommitted : (double)INFINITY, .limit = "vm.overcommit_memory=2"},
    };
    return tightest_of(rooms, COUNT_OF(rooms));
}

struct memory_room memory_room(const char *root)
{
    const struct memory_room rooms[] = {
        {.bytes = meminfo_bytes(root, "MemAvailable"), .limit = "available memory"},
        {.bytes = cgroup_read_limits(root).memory_room_bytes, .limit = "the cgroup's memory limit"},
        memory_mapping_room(root),
    };
    return tightest_of(rooms, COUNT_OF(rooms));
}

double memory_kill_count(const char *root)
{
    double kills = cgroup_read_limits(root).memory_kills;
    if (!isnan(kills))
        return kills;
    char counters[16384];
    sysfile_read(counters, sizeof counters, "%s/proc/vmstat", root);
    return sysfile_find_number(counters, "oom_kill");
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
