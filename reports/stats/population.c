#include "reports/stats/population.h"

#include "reports/stats/student.h"
#include "reports/stats/summary.h"

#include <math.h>

/* The standard deviation that the smaller gaps between the values imply, after Rousseeuw and Croux.
 * Wild values hardly move it, and nor does a second cluster. NaN for under two. */
static double scatter_of(const double *sorted, size_t count)
{
    enum { MOST_VALUES = 64 };
    const double deviations_per_gap = 2.22;
    double gaps[MOST_VALUES * (MOST_VALUES - 1) / 2];
    size_t stride = (count + MOST_VALUES - 1) / MOST_VALUES;
    size_t gap_count = 0;
    for (size_t low = 0; low < count; low += stride)
        for (size_t high = low + stride; high < count; high += stride)
            gaps[gap_count++] = sorted[high] - sorted[low];
    sort_values(gaps, gap_count);
    return deviations_per_gap * quantile_of(gaps, gap_count, 0.25);
}

struct ratio ratio_of_population(const double *sorted, size_t count, double tail)
{
    const double least_error = 1e-4;
    struct trimmed logs = trimmed_of(sorted, count);
    double margin = student_critical(tail, logs.kept - 1) * fmax(trimmed_error(logs), least_error);
    return ratio_of_logs(0, logs.mean, logs.mean - margin, logs.mean + margin);
}

double population_upper_fence(const double *sorted, size_t count, double tail)
{
    const double least_deviations = 5;
    const double efficiency = 0.7; /* of a robust scatter, against a standard deviation */
    double critical = student_critical(tail / (double)count, efficiency * (double)count);
    return fmax(quantile_of(sorted, count, 0.5), 0) +
           fmax(critical, least_deviations) * scatter_of(sorted, count);
}

/* If half of the machines got slower, the scatter of all is that of two heaps. The slower half
 * still shows the noise. Half of a bell scatters a little over half as much as the whole. */
double population_lower_fence(const double *sorted, size_t count)
{
    const double deviations = 4.5;
    double noise =
        fmin(scatter_of(sorted, count), 2 * scatter_of(sorted + count / 2, count - count / 2));
    return fmin(trimmed_of(sorted, count).mean / 2,
                quantile_of(sorted, count, 0.75) - deviations * noise);
}
