/* Who holds what the user's function leaks. This is the C side of treeprobe_holders.py. */
#pragma once

#include "bench/worker/stacks/tally.h"
#include "reports/result/leak.h"

/* The first count of Python's objects. */
bool holders_count(struct error *error);

/* The second, so many cycles later. It adds the objects that piled up to the recording. */
bool holders_find_growth(size_t cycles, struct recording *recording, struct error *error);

/* Empties the variables that may hold the leak, after which the function cannot be called again. A
 * site of `growth` gets the variable that frees as much as it gains in half of so many cycles. */
bool holders_release(tally *growth, size_t cycles, const struct ledger_recorder *recorder,
                     struct error *error);
