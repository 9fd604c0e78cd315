/* The recording of a leak in the child processes of the user's function. The ledger sees only the
 * worker itself, so this one is made in Python, by treeprobe_children.py. */
#pragma once

#include "bench/worker/stacks/record.h"

/* "children.follow" must have been called before the user's file was run. */
bool record_children(const struct recording_job *plan, struct cycle_call cycle,
                     struct recording *recording, struct error *error);
