/* The children that have not been collected yet. Each is in a job object of its own, which also
 * holds the processes that it starts. */
#pragma once

#include "base/os/windows/win32.h"

struct child_handles {
    int id; /* 0 for a free place */
    HANDLE process, job;
};

/* A free place for an id of 0. NULL if there is no such place. */
struct child_handles *children_find(int id);
