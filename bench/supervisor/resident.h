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
    bool is_standing_still;
    bool was_paused; /* by somebody else, while it worked */
};

/* These wait for its next report, and say whether that came. The first is of its first call.
 * `resident_end` follows, even after a failure. */
bool resident_start(struct resident *resident, const struct job *job,
                    const struct child_setup *setup, struct tick tick, struct error *error);
bool resident_take_turn(struct resident *resident, double seconds);

/* Lets it reply and end. It fails as `supervise` does, and `job_result_free` follows. */
bool resident_end(struct resident *resident, struct job_result *result, struct error *error);
