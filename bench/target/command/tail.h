/* The end of a command's hidden output. A thread empties the pipe while the command runs, so that
 * sampling never holds the command up, and keeps only the last bytes. */
#pragma once

#include "base/os/descriptor.h"
#include "base/os/thread.h"

#include <stdatomic.h>

enum { TAIL_BYTES = 2000 };

/* The pipe serves all runs, because a process that outlives its run may still write to it. */
struct tail {
    struct pipe_ends pipe;
    struct thread reader;
    atomic_bool is_over;
    char text[TAIL_BYTES + 1];
    FILE *copy; /* takes the start of the output, unless it is NULL */
    size_t copy_room;
};

/* NULL on failure. The command writes to `pipe.writing`. */
struct tail *tail_open(struct error *error);
void tail_close(struct tail *tail); /* takes NULL */

/* Around each run. `tail_stop` follows only a success, and completes `text`. */
bool tail_start(struct tail *tail, struct error *error);
void tail_stop(struct tail *tail);
