#include "reports/stats/summary.h"

#include <math.h>
#include <stdlib.h>

static const double FAST_QUANTILE = 0.2, SLOW_QUANTILE = 0.9;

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

struct spread spread_of(double *values, size_t count)
{
    sort_values(values, count);
    return (struct spread){.low = quantile_of(values, count, 0),
                           .median = quantile_of(values, count, 0.5),
                           .high = quantile_of(values, count, 1)};
}

struct trimmed trimmed_by(const double *sorted, size_t count, size_t cut)
{
    if (count == 0)
        return (struct trimmed){.mean = NAN, .squares = 0, .kept = 0};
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

struct trimmed trimmed_of(const double *sorted, size_t count)
{
    return trimmed_by(sorted, count, count / 5);
}

double trimmed_error(struct trimmed trimmed)
{
    if (trimmed.kept < 2)
        return NAN;
    return sqrt(trimmed.squares / (trimmed.kept - 1) / trimmed.kept);
}

struct summary summary_of(double *values, size_t count)
{
    size_t kept = 0;
    for (size_t i = 0; i < count; i++)
        if (values[i] > 0 && isfinite(values[i]))
            values[kept++] = values[i];
    double median = spread_of(values, kept).median;
    for (size_t i = 0; i < kept; i++)
        values[i] = log(values[i]);
    return (struct summary){.count = (double)kept,
                            .level = log(median),
                            .least = quantile_of(values, kept, 0),
                            .fast = quantile_of(values, kept, FAST_QUANTILE),
                            .slow = quantile_of(values, kept, SLOW_QUANTILE),
                            .most = quantile_of(values, kept, 1),
                            .trimmed = trimmed_of(values, kept)};
}
