#include "reports/analysis/moments.h"

#include <math.h>

struct spread moments_spread(const struct watch *watch, size_t member_offset)
{
    double values[1024];
    size_t count = 0;
    for (size_t i = 0; i < watch->moments.count && count < COUNT_OF(values); i++) {
        values[count] = moment_member(&watch->moments.items[i], member_offset);
        count += isnan(values[count]) ? 0 : 1;
    }
    return spread_of(values, count);
}

double moments_gpu_busy_share(const struct watch *watch, double *seconds)
{
    const double least_context_bytes = 32 << 20;
    double sum = 0;
    double count = 0;
    LIST_EACH (moment, &watch->moments)
        if (moment->gpu_memory_bytes >= least_context_bytes && !isnan(moment->gpu_busy_share)) {
            sum += moment->gpu_busy_share;
            count++;
        }
    *seconds = count * watch->interval_s;
    return sum / count;
}
