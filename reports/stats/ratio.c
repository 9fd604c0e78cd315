#include "reports/stats/ratio.h"

#include <math.h>

/* `same` must rule out a change of so many thresholds. */
enum { SAME_WITHIN = 3 };

struct ratio ratio_of_logs(double before, double after, double low, double high)
{
    double change = after - before;
    return (struct ratio){.before = exp(before),
                          .after = exp(after),
                          .value = exp(change),
                          .low = exp(low > change ? change : low),
                          .high = exp(high < change ? change : high)};
}

enum comparison_verdict ratio_verdict(struct ratio ratio, double threshold)
{
    double near = 1 + threshold;
    double far = 1 + SAME_WITHIN * threshold;
    if (ratio.value > near && ratio.low > 1)
        return COMPARISON_SLOWER;
    if (ratio.value < 1 / near && ratio.high < 1)
        return COMPARISON_FASTER;
    bool is_close = ratio.value <= near && ratio.value >= 1 / near;
    return is_close && ratio.high <= far && ratio.low >= 1 / far ? COMPARISON_SAME
                                                                 : COMPARISON_INCONCLUSIVE;
}

struct ratio ratio_in_row(const struct comparison *row)
{
    return (struct ratio){.before = row->before,
                          .after = row->after,
                          .value = row->ratio,
                          .low = row->ratio_low,
                          .high = row->ratio_high};
}

void ratio_put_in_row(struct ratio ratio, struct comparison *row)
{
    row->before = ratio.before;
    row->after = ratio.after;
    row->ratio = ratio.value;
    row->ratio_low = ratio.low;
    row->ratio_high = ratio.high;
}
