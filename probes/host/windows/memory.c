#include "probes/host/memory.h"

#include <math.h>
#include <windows.h>

static MEMORYSTATUSEX read_status(void)
{
    MEMORYSTATUSEX status = {.dwLength = sizeof status};
    GlobalMemoryStatusEx(&status);
    return status;
}

/* Windows promises no more than its memory and its page files hold, touched or not. */
struct memory_room memory_mapping_room(const char *root)
{
    (void)root;
    return (struct memory_room){.bytes = (double)read_status().ullAvailPageFile,
                                .limit = "the commit limit"};
}

struct memory_room memory_room(const char *root)
{
    struct memory_room committable = memory_mapping_room(root);
    struct memory_room available = {.bytes = (double)read_status().ullAvailPhys,
                                    .limit = "available memory"};
    return committable.bytes < available.bytes ? committable : available;
}

double memory_kill_count(const char *root)
{
    (void)root;
    return NAN;
}

void memory_probe(const char *root, fact_list *facts, struct error *error)
{
    MEMORYSTATUSEX status = read_status();
    struct memory_room room = memory_room(root);
    double total = (double)status.ullTotalPhys;
    fact_add_number(facts, "memory.total", total, "bytes", error);
    fact_add_number(facts, "memory.available", (double)status.ullAvailPhys, "bytes", error);
    fact_add_number(facts, "memory.swap", fmax((double)status.ullTotalPageFile - total, 0), "bytes",
                    error);
    fact_add_unknown(facts, "memory.cgroup_limit", "Windows has no cgroups", error);
    fact_add_number(facts, "memory.usable", room.bytes, "bytes", error);
    fact_add_text(facts, "memory.bound_by", room.limit, error);
}
