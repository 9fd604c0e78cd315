/* A ratio is what every estimator gives, and what every verdict rests on. There are three
 * estimators: pairs.h for samples that were taken in turns, apart.h for two runs that were not, and
 * population.h for one change on many machines. They differ only in the interval. */
#pragma once

#include "reports/result/comparison.h"

#define DEFAULT_THRESHOLD 0.05

/* Of all the comparisons in one result together. */
#define FALSE_ALARM_SHARE 0.05

/* `value` is `after` over `before`, and lies between `low` and `high`. */
struct ratio {
    double before, after;
    double value, low, high;
};

/* From logarithms. The interval is widened to hold the value. */
struct ratio ratio_of_logs(double before, double after, double low, double high);

/* Slower, faster, the same or inconclusive. More is slower. */
enum comparison_verdict ratio_verdict(struct ratio ratio, double threshold);

struct ratio ratio_in_row(const struct comparison *row);
void ratio_put_in_row(struct ratio ratio, struct comparison *row);
