#include "reports/analysis/moments.h"

#include "reports/analysis/growth.h"

#include <math.h>

enum { MOST_MOMENTS = 1024, LEAST_FOR_GROWTH = 32 };

static bool is_in_fits(const struct watch *watch, const struct moment *moment)
{
    return watch->fits.count == 0 || moment->calling_processes > 0;
}

struct spread moments_spread(const struct watch *watch, size_t member_offset, bool in_fits)
{
    double values[MOST_MOMENTS];
    size_t count = 0;
    LIST_EACH (moment, &watch->moments) {
        double value = moment_member(moment, member_offset);
        if (count < MOST_MOMENTS && !isnan(value) && (!in_fits || is_in_fits(watch, moment)))
            values[count++] = value;
    }
    return spread_of(values, count);
}

size_t moments_in_fits(const struct watch *watch)
{
    size_t count = 0;
    LIST_EACH (moment, &watch->moments)
        count += is_in_fits(watch, moment);
    return count;
}

double moments_gpu_busy_share(const struct watch *watch, double *seconds)
{
    const double least_context_bytes = 32 << 20;
    double sum = 0;
    double count = 0;
    LIST_EACH (moment, &watch->moments)
        if (moment->gpu_memory_bytes >= least_context_bytes && !isnan(moment->gpu_busy_share) &&
            is_in_fits(watch, moment)) {
            sum += moment->gpu_busy_share;
            count++;
        }
    *seconds = count * watch->interval_s;
    return sum / count;
}

struct memory_growth moments_growth(const struct watch *watch, size_t member_offset)
{
    double samples[MOST_MOMENTS];
    size_t count = 0;
    double last = 0;
    double imported = 0;
    LIST_EACH (moment, &watch->moments) {
        double value = moment_member(moment, member_offset);
        if (moment->is_importing)
            imported += fmax(value - last, 0);
        else if (count < MOST_MOMENTS)
            samples[count++] = value - imported;
        last = value;
    }
    if (count < LEAST_FOR_GROWTH)
        return (struct memory_growth){.bytes = NAN, .bytes_per_s = NAN};
    double rate = growth_to_the_end((struct series){.samples = samples,
                                                    .count = count,
                                                    .cycles_per_sample = watch->interval_s,
                                                    .resolution = 1 << 20});
    /* The rate is that of the later half, and the whole run may have grown by less. */
    struct spread seen = spread_of(samples, count);
    double rise = seen.high - fmax(seen.low, 0);
    return (struct memory_growth){.bytes =
                                      fmin(rate * (double)count * watch->interval_s, fmax(rise, 0)),
                                  .bytes_per_s = rate};
}

double moments_import_seconds(const struct watch *watch)
{
    double count = 0;
    LIST_EACH (moment, &watch->moments)
        count += moment->is_importing && !(moment->calling_processes > 0);
    return count * watch->interval_s;
}
