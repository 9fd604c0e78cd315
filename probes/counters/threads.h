/* How many of this process's threads really worked between two moments. */
#pragma once

#include "base/list.h"

struct thread_time {
    int id;
    double seconds;
};

typedef LIST(struct thread_time) thread_times;

bool threads_read(thread_times *times, struct error *error);

/* Those that have since used a twentieth or more of the busiest one's CPU time. NaN if unknown. */
double threads_count_working(const thread_times *before, struct error *error);
