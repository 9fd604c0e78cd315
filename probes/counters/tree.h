/* The processes below this one, from /proc. */
#pragma once

#include "base/list.h"

#include <sys/types.h>

struct tree_reading {
    double user_s, system_s; /* of those that live, and of the children that they have waited for */
    double processes, threads, runnable_threads, resident_bytes;
};

/* Leaves out `skipped`. If `drivers` is not NULL, it gains a line for each driver, threading
 * runtime or trainer that they have mapped and that it lacks. */
struct tree_reading tree_read(pid_t skipped, const char **drivers, struct error *error);
