/* Why one result is faster than another: the measured peaks that bear on that kind of work, and
 * which of them differ as the speeds do. */
#pragma once

#include "reports/compare/scores.h"

/* Whole sentences on the matchup's `result`, which they call "it"; or NULL. */
const char *score_reason(const struct matchup *matchup);
