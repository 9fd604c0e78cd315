#include "probes/counters/usage.h"

#include "base/os/clock.h"
#include "probes/host/sysfile.h"

#include <math.h>
#include <sched.h>
#include <stdlib.h>
#include <string.h>
#include <sys/resource.h>
#include <unistd.h>

struct usage_meter {
    const char *root;
    struct cgroup_limits limits;
    cpu_set_t allowed;
    char stat[CPU_SETSIZE * 128];
};

struct usage_meter *usage_meter_open(const char *root, struct error *error)
{
    struct usage_meter *meter = allocate(1, sizeof *meter, error);
    if (meter) {
        meter->root = root;
        meter->limits = cgroup_read_limits(root);
        sched_getaffinity(0, sizeof meter->allowed, &meter->allowed);
    }
    return meter;
}

void usage_meter_close(struct usage_meter *meter)
{
    free(meter);
}

static double busy_seconds(struct usage_meter *meter)
{
    enum { IDLE = 3, WAITING_FOR_DISK = 4, COLUMNS = 8 };
    if (!sysfile_read(meter->stat, sizeof meter->stat, "%s/proc/stat", meter->root))
        return NAN;
    double ticks = 0;
    for (char *at = meter->stat; (at = strstr(at, "\ncpu"));) {
        unsigned long cpu = strtoul(at + strlen("\ncpu"), &at, 10);
        for (unsigned column = 0; column < COLUMNS && CPU_ISSET(cpu, &meter->allowed); column++) {
            double value = strtod(at, &at);
            ticks += column == IDLE || column == WAITING_FOR_DISK ? 0 : value;
        }
    }
    return ticks / (double)sysconf(_SC_CLK_TCK);
}

static double usage_seconds(struct timeval time)
{
    return (double)time.tv_sec + 1e-6 * (double)time.tv_usec;
}

struct usage usage_read(struct usage_meter *meter)
{
    struct usage usage = {.busy_s = busy_seconds(meter),
                          .periods = cgroup_read_periods(&meter->limits)};
    struct rusage own;
    struct rusage children;
    getrusage(RUSAGE_SELF, &own);
    getrusage(RUSAGE_CHILDREN, &children);
    usage.user_s = usage_seconds(own.ru_utime) + usage_seconds(children.ru_utime);
    usage.system_s = usage_seconds(own.ru_stime) + usage_seconds(children.ru_stime);
    usage.wall_s = clock_seconds();
    return usage;
}
