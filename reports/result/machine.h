/* A comparison of two folders is about a fleet. It has a row for each machine, and suspects: what
 * the machines that got worse have in common. */
#pragma once

#include "base/list.h"

/* The worst comes first. */
enum machine_status {
    MACHINE_WRONG,
    MACHINE_MISSING,
    MACHINE_SLOWER,
    MACHINE_STALE,
    MACHINE_INCONCLUSIVE,
    MACHINE_NEW,
    MACHINE_OK,
    MACHINE_STATUSES
};

struct machine_row {
    const char *name;
    enum machine_status status;
    const char *detail;          /* a few words on why */
    double cpu_ratio, gpu_ratio; /* after over before: the geometric mean of the cases' times */
    double could_miss;           /* the ratio that noise could hide in a typical case */
    const char *changes;         /* the likeliest causes among what changed on it */
    const char *before, *after;  /* its files */
};

/* A value of a setting, with the numbers of bad and of good machines that have it now. */
struct fleet_suspect {
    const char *key, *value;
    const char *before; /* if all of those bad machines had one other value before */
    size_t bad, good;
};
