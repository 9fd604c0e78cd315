/* The estimator for one change that was measured on many machines. They are independent repeats, so
 * their scatter is all the noise that there is. Each function takes the logarithms of the machines'
 * ratios, sorted. */
#pragma once

#include "reports/stats/ratio.h"

/* It is Yuen's interval, so that a few very slow machines do not pass for all. */
struct ratio ratio_of_population(const double *sorted, size_t count, double tail);

/* A machine above this stands out from the others. */
double population_upper_fence(const double *sorted, size_t count, double tail);

/* A machine below this has no part in a slowdown that the others share. */
double population_lower_fence(const double *sorted, size_t count);
