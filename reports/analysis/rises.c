#include "reports/analysis/rises.h"

#include "base/list.h"

#include <math.h>
#include <stdint.h>

static size_t start_of_tail(struct series series)
{
    return series.count - MAX_OF(series.count / 16, 1);
}

double series_final_level(struct series series)
{
    double level = INFINITY;
    for (size_t at = start_of_tail(series); at < series.count; at++)
        level = fmin(level, series.samples[at]);
    return level;
}

double series_largest_fall(struct series series)
{
    double peak = -INFINITY;
    double fall = 0;
    for (size_t at = 0; at < series.count; at++) {
        peak = fmax(peak, series.samples[at]);
        fall = fmax(fall, peak - series.samples[at]);
    }
    return fall;
}

static void add_earlier_rise(struct rises *rises, size_t at, double size)
{
    if (rises->count == 0) {
        rises->last = at;
    } else {
        rises->shortest_gap = MIN_OF(rises->shortest_gap, rises->first - at);
        rises->longest_gap = MAX_OF(rises->longest_gap, rises->first - at);
    }
    rises->count++;
    rises->first = at;
    rises->first_size = size;
    rises->total += size;
    rises->smallest = fmin(rises->smallest, size);
    rises->largest = fmax(rises->largest, size);
}

/* It walks backwards, so `level` is one that the series never falls below again. */
struct rises rises_find(struct series series, size_t from, double tolerance)
{
    struct rises rises = {.smallest = INFINITY, .shortest_gap = SIZE_MAX};
    double level = series_final_level(series);
    for (size_t at = start_of_tail(series); at >= MAX_OF(from, 1); at--)
        if (level - series.samples[at - 1] > tolerance) {
            add_earlier_rise(&rises, at, level - series.samples[at - 1]);
            level = series.samples[at - 1];
        }
    rises.quiet = start_of_tail(series) - rises.last;
    return rises;
}
