/* A resident is a worker that stays alive, and works only when it is given a turn. In between it
 * stands still with its children, as idle OpenMP threads would spin and slow the other side. */
#pragma once

#include "bench/supervisor/supervise.h"

struct resident {
    struct child child; /* its inbox has the report of the latest turn */
    struct child_setup setup;
    struct tick tick;
    int orders; /* the pipe that it reads */
    double kills_before;
    struct wait_outcome waited;
    bool is_standing_still, is_ending;
    bool was_paused; /* by somebody else, while it worked */
};

/* It does not wait, and only sets the error on failure. `resident_end` follows in any case. */
void resident_start(struct resident *resident, const struct job *job,
                    const struct child_setup *setup, struct tick tick, struct error *error);

/* Waits for the report that it is ready for its first turn, or for its end. */
void resident_await(struct resident *resident);

/* Says whether its report came. A turn of no seconds tells it to end, and does not wait. */
bool resident_take_turn(struct resident *resident, double seconds);

/* Lets it reply and end. It fails as `supervise` does, and `job_result_free` follows. */
bool resident_end(struct resident *resident, struct job_result *result, struct error *error);
