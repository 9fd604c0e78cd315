/* Interleaved pairs: two sides take turns, a fresh process each, until the verdict is clear. */
#pragma once

#include "bench/cli/side.h"

/* The suite is freshly opened, for the command "ab" and with a request that was parsed for it. That
 * says what to time: cases, or a command. Its result gets both sides' results as inputs, and the
 * comparisons, changes and findings. Ratios are B over A. */
bool pairs_compare(struct suite *suite, const struct side *a, const struct side *b,
                   struct error *error);
