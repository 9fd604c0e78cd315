/* Why one result is faster than another: the measured peaks that bear on that kind of work, and
 * which of them differ as the speeds do. */
#pragma once

#include "reports/compare/scores.h"

/* Whole sentences on the matchup's `result`, which they call "it"; or NULL. */
const char *score_reason(const struct matchup *matchup);

/* Whether it leads only as far as its host launches work faster, which says nothing of its GPU. */
bool score_lead_is_in_launches(const struct matchup *matchup);
