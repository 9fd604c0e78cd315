#pragma once

#include "bench/run/supervisor.h"

#include <math.h>
#include <sys/types.h>

struct child {
    pid_t id;          /* also of its process group */
    int messages, log; /* the reading ends of two pipes, non-blocking */
};

bool spawn_worker(const struct job *job, const struct supervision *supervision, struct child *child,
                  struct error *error);

/* Kills it with its helpers, if it still lives, and gives its wait status. */
int spawn_end(struct child *child);
