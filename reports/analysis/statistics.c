#include "reports/analysis/statistics.h"

#include <math.h>
#include <stdlib.h>

static const double PI = 3.14159265358979323846;

/* By the substitution t = sqrt(freedom) / tan(angle), the density is a power of a sine. */
static double student_tail(double t, double freedom)
{
    enum { STEPS = 128 };
    double step = atan2(sqrt(freedom), t) / STEPS;
    double sum = 0;
    for (int i = 0; i <= STEPS; i++) { /* Simpson's rule */
        double weight = i % 2 ? 4 : 2;
        if (i == 0 || i == STEPS)
            weight = 1;
        sum += weight * pow(sin(i * step), freedom - 1);
    }
    return sum * step / 3 * exp(lgamma((freedom + 1) / 2) - lgamma(freedom / 2)) / sqrt(PI);
}

double student_critical(double tail, double freedom)
{
    struct interval angle = {.low = 0, .high = PI / 2};
    freedom = fmin(fmax(freedom, 1), 200);
    for (int i = 0; i < 28; i++) {
        double middle = (angle.low + angle.high) / 2;
        if (student_tail(tan(middle), freedom) > tail)
            angle.low = middle;
        else
            angle.high = middle;
    }
    return tan(angle.high);
}

static int by_value(const void *left, const void *right)
{
    double a = *(const double *)left;
    double b = *(const double *)right;
    return (a > b) - (a < b);
}

void sort_values(double *values, size_t count)
{
    if (count > 1)
        qsort(values, count, sizeof *values, by_value);
}

double quantile_of(const double *sorted, size_t count, double share)
{
    if (count == 0)
        return NAN;
    double place = share * (double)(count - 1);
    double part = place - floor(place);
    return part > 0 ? (1 - part) * sorted[(size_t)place] + part * sorted[(size_t)place + 1]
                    : sorted[(size_t)place];
}

struct trimmed trimmed_of(const double *sorted, size_t count)
{
    if (count == 0)
        return (struct trimmed){.mean = NAN, .squares = 0, .kept = 0};
    size_t cut = count / 5;
    double low = sorted[cut];
    double high = sorted[count - 1 - cut];
    double sum = 0;
    for (size_t i = cut; i < count - cut; i++)
        sum += sorted[i];
    struct trimmed trimmed = {.kept = (double)(count - 2 * cut)};
    trimmed.mean = sum / trimmed.kept;
    double clamped_mean = (sum + (double)cut * (low + high)) / (double)count;
    for (size_t i = 0; i < count; i++)
        trimmed.squares += pow(fmin(fmax(sorted[i], low), high) - clamped_mean, 2);
    return trimmed;
}

double scatter_of(const double *sorted, size_t count)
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

/* What a gambler has made of one unit by betting, at several stakes, that each value lies above the
 * claimed median. If the claim is true, the chance of ever reaching 1 / p is at most p. */
static double winnings(size_t above, size_t below)
{
    static const double stakes[] = {0.1, 0.2, 0.35, 0.5, 0.7, 0.9};
    const size_t count = sizeof stakes / sizeof *stakes;
    double sum = 0;
    for (size_t i = 0; i < count; i++)
        sum += exp((double)above * log1p(stakes[i]) + (double)below * log1p(-stakes[i]));
    return sum / (double)count;
}

struct interval anytime_median(const double *sorted, size_t count, double tail)
{
    struct interval interval = {.low = -INFINITY, .high = INFINITY};
    for (size_t below = 0; 2 * below < count && winnings(count - below, below) >= 1 / tail; below++)
        interval = (struct interval){.low = sorted[below], .high = sorted[count - 1 - below]};
    return interval;
}
