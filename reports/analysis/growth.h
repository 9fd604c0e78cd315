/* Growth is how a series of samples rises from cycle to cycle. Its verdict says whether the series
 * levels off or rises without end. */
#pragma once

#include "reports/analysis/rises.h"
#include "reports/result/leak.h"

/* Gives clean, plateau, inconclusive or leak. Under eight samples it is always inconclusive. */
struct growth growth_judge(struct series series);

/* For samples of a whole program by the clock, whose pace changes with the machine's load: the rate
 * at which they were still rising at the end, or else 0. */
double growth_to_the_end(struct series series);
