#include "probes/host/cgroup.h"

#include "base/text.h"
#include "probes/host/sysfile.h"

#include <limits.h>
#include <math.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

typedef void group_reader(const char *folder, struct cgroup_limits *limits);

static void read_quota(const char *folder, struct cgroup_limits *limits)
{
    double quota = sysfile_number("%s/cpu.cfs_quota_us", folder);
    double period = sysfile_number("%s/cpu.cfs_period_us", folder);
    char text[64];
    if (sysfile_read(text, sizeof text, "%s/cpu.max", folder)) {
        char *rest = NULL;
        quota = strtod(text, &rest); /* "max" gives 0 */
        period = strtod(rest, NULL);
    }
    if (quota > 0 && period > 0 && quota / period < limits->quota_cpus) {
        limits->quota_cpus = quota / period;
        limits->quota_folder = text_copy(folder);
    }
}

/* A kill is counted in the victim's own group, which is the first on the way up. */
static void read_kills(const char *folder, struct cgroup_limits *limits)
{
    char events[512];
    if (isnan(limits->memory_kills) &&
        (sysfile_read(events, sizeof events, "%s/memory.events", folder) ||
         sysfile_read(events, sizeof events, "%s/memory.oom_control", folder)))
        limits->memory_kills = sysfile_find_number(events, "oom_kill");
}

static void read_memory(const char *folder, struct cgroup_limits *limits)
{
    static const struct {
        const char *limit, *usage, *active_cache, *inactive_cache;
    } versions[] = {
        {"memory.max", "memory.current", "active_file", "inactive_file"},
        {"memory.high", "memory.current", "active_file", "inactive_file"},
        {"memory.limit_in_bytes", "memory.usage_in_bytes", "total_active_file",
         "total_inactive_file"},
    };
    read_kills(folder, limits);
    char stat[8192];
    sysfile_read(stat, sizeof stat, "%s/memory.stat", folder);
    for (size_t i = 0; i < sizeof versions / sizeof *versions; i++) {
        double limit = sysfile_number("%s/%s", folder, versions[i].limit);
        if (!(limit < 0x1p62)) /* version 1 writes "none" as nearly 2^63 */
            continue;
        double cache = fmax(sysfile_find_number(stat, versions[i].active_cache), 0) +
                       fmax(sysfile_find_number(stat, versions[i].inactive_cache), 0);
        double used = fmax(sysfile_number("%s/%s", folder, versions[i].usage) - cache, 0);
        limits->memory_bytes = fmin(limits->memory_bytes, limit);
        limits->memory_room_bytes = fmin(limits->memory_room_bytes, fmax(limit - used, 0));
    }
}

static void read_tasks(const char *folder, struct cgroup_limits *limits)
{
    double most = sysfile_number("%s/pids.max", folder); /* "max" is no number */
    double used = fmax(sysfile_number("%s/pids.current", folder), 0);
    if (!isnan(most))
        limits->task_room = fmin(limits->task_room, fmax(most - used, 0));
}

static bool lists(const char *commas, const char *word)
{
    return strstr(text_format(",%s,", commas), text_format(",%s,", word)) != NULL;
}

/* This process's group for a version 1 controller, or for version 2 if that is "". */
static const char *own_group(const char *root, const char *controller)
{
    char text[8192];
    sysfile_read(text, sizeof text, "%s/proc/self/cgroup", root);
    char *rest = text;
    for (char *line = NULL; (line = strsep(&rest, "\n"));) {
        strsep(&line, ":");
        const char *controllers = strsep(&line, ":");
        if (line && lists(controllers, controller))
            return text_copy(line);
    }
    return NULL;
}

/* In a container the mount shows only part of the hierarchy, from `mounted_group` down. */
static void walk_up(const char *mount, const char *mounted_group, const char *group,
                    group_reader *read, struct cgroup_limits *limits)
{
    size_t hidden = text_equal(mounted_group, "/") ? 0 : strlen(mounted_group);
    const char *below = text_starts_with(group, mounted_group) ? group + hidden : "";
    char folder[PATH_MAX];
    snprintf(folder, sizeof folder, "%s%s", mount, text_equal(below, "/") ? "" : below);
    for (;;) {
        read(folder, limits);
        char *slash = strrchr(folder, '/');
        if (!slash || strlen(folder) <= strlen(mount))
            return;
        *slash = '\0';
    }
}

static void read_controller(const char *root, const char *controller, group_reader *read,
                            struct cgroup_limits *limits)
{
    FILE *mounts = fopen(text_format("%s/proc/self/mountinfo", root), "re");
    char line[4096];
    while (mounts && fgets(line, sizeof line, mounts)) {
        char mounted_group[1024];
        char mount[1024];
        char type[16];
        char options[256];
        const char *tail = strstr(line, " - cgroup");
        if (!tail || sscanf(line, "%*s %*s %*s %1023s %1023s", mounted_group, mount) != 2 ||
            sscanf(tail, " - %15s %*s %255s", type, options) != 2)
            continue;
        bool unified = text_equal(type, "cgroup2");
        const char *group = own_group(root, unified ? "" : controller);
        if (group && (unified || lists(options, controller)))
            walk_up(text_format("%s%s", root, mount), mounted_group, group, read, limits);
    }
    if (mounts)
        fclose(mounts);
}

struct cgroup_limits cgroup_read_limits(const char *root)
{
    struct cgroup_limits limits = {.quota_cpus = INFINITY,
                                   .quota_folder = NULL,
                                   .memory_bytes = INFINITY,
                                   .memory_room_bytes = INFINITY,
                                   .memory_kills = NAN,
                                   .task_room = INFINITY};
    read_controller(root, "cpu", read_quota, &limits);
    read_controller(root, "memory", read_memory, &limits);
    read_controller(root, "pids", read_tasks, &limits);
    return limits;
}

struct cgroup_periods cgroup_read_periods(const struct cgroup_limits *limits)
{
    char stat[2048] = "";
    if (limits->quota_folder)
        sysfile_read(stat, sizeof stat, "%s/cpu.stat", limits->quota_folder);
    return (struct cgroup_periods){.all = sysfile_find_number(stat, "nr_periods"),
                                   .throttled = sysfile_find_number(stat, "nr_throttled")};
}
