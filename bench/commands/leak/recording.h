/* Runs a leaking loop once more, to record the stacks of the memory that piles up. */
#pragma once

#include "bench/commands/suite/suite.h"

/* Whether the loop has a finding of its own, and leaks memory that a stack can explain. */
bool recording_is_useful(const struct leak *leak, const struct loop *loop);

/* Adds the recording and its stacks to the leak, and blames again. `job` is the loop's own. If the
 * recording fails, its status says so and the verdict stands. */
bool recording_run(struct suite *suite, struct job job, struct leak *leak, const struct loop *loop,
                   struct error *error);

/* Runs the filler's job while its memory still grows, and marks the origins that the loop's
 * recording shares with it as caches. */
bool recording_match_filler(struct suite *suite, struct job job, const struct loop *filler,
                            const struct loop *loop, struct recording *recording,
                            struct error *error);
