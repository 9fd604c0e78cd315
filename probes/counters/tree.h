/* The process tree is all the processes below this one. A reading sums them up, from /proc. */
#pragma once

#include "base/list.h"

struct tree_reading {
    double user_s, system_s; /* of those that live, and of the children that they have waited for */
    double processes, threads, runnable_threads, resident_bytes;
};

/* Leaves out `skipped`. If `drivers` is not NULL, it gains a line for each driver, threading
 * runtime or trainer that they have mapped and that it lacks. */
struct tree_reading tree_read(int skipped, const char **drivers, struct error *error);

/* False for a process that has ended, even if its parent has not collected it yet. */
bool tree_process_is_alive(int id);
