#include "probes/host/cgroup.h"

#include <math.h>

struct cgroup_limits cgroup_read_limits(const char *root)
{
    (void)root;
    return (struct cgroup_limits){.quota_cpus = NAN,
                                  .memory_bytes = NAN,
                                  .memory_room_bytes = NAN,
                                  .memory_kills = NAN,
                                  .task_room = NAN};
}
