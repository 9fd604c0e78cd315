/* The intervals of the leak check: how sure the rate is at which a series rises. */
#pragma once

#include <stddef.h>

/* Half the width of the 95% interval for the mean step from one of these levels to the next. It
 * needs three levels or more, and allocates nothing. */
double slope_margin(const double *levels, size_t count);

/* For events that come at random, of which so many were seen: half the width of the 95% interval
 * for their rate, as a share of that rate. */
double slope_random_margin(size_t events);

/* The most such events that the same time could be expected to hold, at about 99.7%. */
double slope_most_random_events(size_t events);
