/* Supervising a job means running it in a fresh worker, and saying how that ended. A worker that
 * fails, crashes or hangs is a result like any other. */
#pragma once

#include "bench/supervisor/child.h"

struct job_result {
    struct status status; /* its texts are interned */
    struct process_status ending;
    struct reply reply; /* it may be there even after a crash at exit */
};

/* What the supervisor does a few times a second while it waits, if anything. */
struct tick {
    void (*call)(void *context);
    void *context;
};

/* Fails only if no worker can be started, if the worker found bad input, or if we are asked to
 * stop. `job_result_free` follows in any case. */
bool supervise(const struct job *job, const struct child_setup *setup, struct tick tick,
               struct job_result *result, struct error *error);

struct wait_outcome {
    bool timed_out, is_late;
    bool was_paused; /* the worker, or we, or both */
};

/* Waits until the child ends, reports a turn, or has taken too long. */
struct wait_outcome supervise_wait(struct child *child, const struct child_setup *setup,
                                   struct tick tick);

/* The last step of `supervise`, for a caller that waits for its children by itself. It ends the
 * child, and frees its inbox. `kills_before` is as for shortage.h. */
void supervise_end(struct child *child, const struct child_setup *setup, struct wait_outcome waited,
                   double kills_before, struct job_result *result, struct error *error);

void job_result_free(struct job_result *result);
