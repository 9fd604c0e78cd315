#include "probes/counters/usage.h"

#include "base/os/clock.h"
#include "base/os/windows/win32.h"

#include <math.h>
#include <stdlib.h>

struct usage_meter {
    bool has_all_cpus; /* the system's times are of all, so they say nothing of a few */
};

struct usage_meter *usage_meter_open(const char *root, struct error *error)
{
    (void)root;
    struct usage_meter *meter = allocate(1, sizeof *meter, error);
    DWORD_PTR own = 0;
    DWORD_PTR all = 0;
    if (meter)
        meter->has_all_cpus = GetProcessAffinityMask(GetCurrentProcess(), &own, &all) && own == all;
    return meter;
}

void usage_meter_close(struct usage_meter *meter)
{
    free(meter);
}

/* The kernel's time includes the idle time. */
static double busy_seconds(void)
{
    FILETIME idle;
    FILETIME kernel;
    FILETIME user;
    if (!GetSystemTimes(&idle, &kernel, &user))
        return NAN;
    return win32_file_seconds(kernel) + win32_file_seconds(user) - win32_file_seconds(idle);
}

struct usage usage_read(struct usage_meter *meter)
{
    FILETIME kernel = {0};
    FILETIME user = {0};
    GetProcessTimes(GetCurrentProcess(), &(FILETIME){0}, &(FILETIME){0}, &kernel, &user);
    return (struct usage){.busy_s = meter->has_all_cpus ? busy_seconds() : (double)NAN,
                          .periods = {.all = NAN, .throttled = NAN},
                          .user_s = win32_file_seconds(user),
                          .system_s = win32_file_seconds(kernel),
                          .wall_s = clock_seconds()};
}
