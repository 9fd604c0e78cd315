#define _GNU_SOURCE
#include <dirent.h>
#include <malloc.h>
#include <math.h>
#include <pthread.h>
#include <stdint.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/wait.h>
#include <time.h>
#include <unistd.h>

/* A call that fails says nothing about a leak, a slowdown or a crash. */
enum { NO_FAULT = 0, CANNOT_RUN = 3, FAULT = FAULT_IS_IN_A_CALL ? 1 : CANNOT_RUN };

#define QUIT(code, ...) (printf(__VA_ARGS__), printf("\n"), exit(code))

static const char *argument = "";
double timed_s; /* of the latest cycle */

static inline double seconds_now(void)
{
    struct timespec now;
    clock_gettime(CLOCK_MONOTONIC, &now);
    return (double)now.tv_sec + 1e-9 * (double)now.tv_nsec;
}
