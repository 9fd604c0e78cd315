/* The statistics that comparisons rest on. */
#pragma once

#include <stddef.h>

/* The value that Student's t with so many degrees of freedom exceeds with probability `tail`. */
double student_critical(double tail, double freedom);

void sort_values(double *values, size_t count);

/* Of sorted values, interpolating between them. NaN for none. */
double quantile_of(const double *sorted, size_t count, double share);

/* Yuen's summary of sorted values, with a fifth cut from each end. The mean's variance is
 * squares / (kept - 1) / kept. */
struct trimmed {
    double mean, squares, kept;
};

struct trimmed trimmed_of(const double *sorted, size_t count);

/* The standard deviation that the smaller gaps between sorted values imply, after Rousseeuw and
 * Croux. Wild values hardly move it, and nor does a second cluster. NaN for under two. */
double scatter_of(const double *sorted, size_t count);

struct interval {
    double low, high;
};

/* Where the median of independent values lies. Each end is wrong with probability `tail` at most,
 * over all counts together, so that one may look after every value and stop at will. */
struct interval anytime_median(const double *sorted, size_t count, double tail);
