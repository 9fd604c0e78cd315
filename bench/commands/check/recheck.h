/* `check` is at the machine, so it need not guess: it measures again. These stages follow those of
 * `run`, and add to the same result. */
#pragma once

#include "bench/commands/suite/suite.h"

/* For a baseline: times all cases in further passes, which show how much the machine varies. */
bool recheck_learn_variation(struct suite *suite, double duration_s, struct error *error);

/* Tries again what went wrong since the baseline, and then times the doubtful cases until they are
 * decided or the time is spent. */
bool recheck_against_baseline(struct suite *suite, double duration_s, struct error *error);
