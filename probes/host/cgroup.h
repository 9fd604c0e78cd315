/* The limits that control groups, v1 or v2, put on this process. hwloc reads only the cpuset.
 * Windows has none, so all figures are NaN there. */
#pragma once

struct cgroup_limits {
    double quota_cpus;        /* INFINITY if there is none */
    const char *quota_folder; /* of the group that sets it */
    double memory_bytes;      /* INFINITY if there is none */
    double memory_room_bytes; /* what is left, counting the file cache as free */
    double memory_kills;      /* how many of the group's processes were killed for memory, or NaN */
    double task_room;         /* how many more threads and processes may start, or INFINITY */
};

/* The tightest limits from this process's groups up to the top that it can see. */
struct cgroup_limits cgroup_read_limits(const char *root);

struct cgroup_periods {
    double all, throttled; /* NaN without a quota */
};

struct cgroup_periods cgroup_read_periods(const struct cgroup_limits *limits);
