#include "reports/compare/age.h"

#include "reports/stats/summary.h"

#include <math.h>

void age_note_start(number_list *starts, const struct result *result, struct error *error)
{
    double start = result_start_time(result);
    double *added = isnan(start) ? NULL : LIST_ADD(starts, error);
    if (added)
        *added = start;
}

/* A busy queue may spread a sweep over days. The newer half shows how far, and what lies several
 * times as far back is of another sweep. */
double age_limit(number_list *starts)
{
    const size_t least_results = 3;
    const double least_gap_s = 12 * 3600;
    const double spreads = 4;
    if (starts->count < least_results)
        return NAN;
    sort_values(starts->items, starts->count);
    double middle = starts->items[starts->count / 2];
    double newest = starts->items[starts->count - 1];
    return middle - fmax(least_gap_s, spreads * (newest - middle));
}
