/* Preloaded, this makes every measured time longer by the factor in SLOW_CLOCK, as a slower machine
 * would. The program's own clocks run that much faster, so no real work is slowed. */
#include <stdlib.h>
#include <time.h>

#include <dlfcn.h>

/* The C library gives the parameters reserved names. */
/* NOLINTNEXTLINE(readability-inconsistent-declaration-parameter-name) */
int clock_gettime(clockid_t clock, struct timespec *time)
{
    static int (*real)(clockid_t, struct timespec *);
    static double factor;
    if (!real) {
        const char *text = getenv("SLOW_CLOCK");
        factor = text ? strtod(text, NULL) : 1;
        *(void **)&real = dlsym(RTLD_NEXT, "clock_gettime");
    }
    int status = real(clock, time);
    if (status == 0 && clock == CLOCK_MONOTONIC) {
        double seconds = factor * ((double)time->tv_sec + 1e-9 * (double)time->tv_nsec);
        time->tv_sec = (time_t)seconds;
        time->tv_nsec = (long)(1e9 * (seconds - (double)time->tv_sec));
    }
    return status;
}
