/* A watch is what a command's processes did, as seen from outside: a series of moments, and the
 * libraries that they loaded. */
#pragma once

#include "base/list.h"

/* Shares and CPUs cover the time since the moment before. */
struct moment {
    double at_s;
    double cpus_used, processes, threads, runnable_threads;
    double resident_bytes;
    double gpu_busy_share, gpu_memory_bytes; /* the memory is above what was in use beforehand */
};

struct watch {
    const char *command;
    double interval_s;   /* between moments */
    const char *drivers; /* a line for each driver, runtime or trainer that it loaded */
    const char *gpu_unknown;
    LIST(struct moment) moments;
};

static inline double moment_member(const struct moment *moment, size_t member_offset)
{
    return *(const double *)(const void *)((const char *)moment + member_offset);
}
