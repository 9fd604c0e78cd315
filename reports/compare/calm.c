#include "reports/compare/calm.h"

#include "reports/analysis/timings.h"
#include "reports/stats/summary.h"

#include <math.h>

/* A neighbour may also come and go between two controls, so one calm sample proves little. */
enum { LEAST_CALM_SAMPLES = 3 };

/* A sample that is slower than the fastest by less than this was not disturbed. */
static const double CALM_WITHIN = 0.1;

/* Of the cores' control, where each counts as the slower of two in a row. */
static double quantile_of_run(const struct result *result, double share)
{
    double controls[MAX_SAMPLES];
    size_t count = 0;
    size_t stride = CEIL_DIV(result->controls.count, COUNT_OF(controls));
    for (size_t i = 0; i < result->controls.count; i += stride) {
        const struct control *all = result->controls.items;
        size_t previous = i > 0 ? i - 1 : 0;
        controls[count] = log(fmax(all[previous].core_s, all[i].core_s));
        count += isfinite(controls[count]) ? 1 : 0;
    }
    sort_values(controls, count);
    return quantile_of(controls, count, share);
}

double calm_control_of_run(const struct result *result)
{
    const double three_of_twenty = 0.15;
    return quantile_of_run(result, three_of_twenty);
}

double calm_usual_control(const struct result *result)
{
    return quantile_of_run(result, 0.5);
}

/* The slower of the controls before and after it. */
static double control_beside(const struct result *result, const struct sample *sample)
{
    double before = NAN;
    if (isnan(sample->at_s))
        return NAN;
    LIST_EACH (control, &result->controls) {
        if (control->at_s > sample->at_s)
            return log(fmax(before, control->core_s));
        before = control->core_s;
    }
    return log(before);
}

/* The controls beside a case's first samples, from the calmest up. Returns how many are known. */
static size_t sort_controls(const struct result *result, const struct bench_case *item,
                            size_t count, double controls[MAX_SAMPLES])
{
    size_t known = 0;
    for (size_t i = 0; i < count; i++) {
        controls[known] = control_beside(result, &item->samples.items[i]);
        known += isfinite(controls[known]) ? 1 : 0;
    }
    sort_values(controls, known);
    return known;
}

struct calm_level calm_level_of(const struct result *result, const struct bench_case *item,
                                sample_figure *figure)
{
    size_t count = item && timings_has_times(item) ? MIN_OF(item->samples.count, MAX_SAMPLES) : 0;
    double controls[MAX_SAMPLES];
    size_t known = sort_controls(result, item, count, controls);
    double times[MAX_SAMPLES];
    for (size_t i = 0; i < count; i++)
        times[i] = figure(&item->samples.items[i]);
    count = (size_t)summary_of(times, count).count;
    if (known == 0 || count == 0)
        return (struct calm_level){
            .fastest = NAN, .second = NAN, .usual = NAN, .control = NAN, .calmest = NAN};
    struct calm_level level = {.fastest = times[0],
                               .second = times[MIN_OF(1, count - 1)],
                               .control = controls[MIN_OF(known, LEAST_CALM_SAMPLES) - 1],
                               .calmest = controls[0]};
    double explained = FELT_SHARE * (quantile_of_run(result, 0.9) - quantile_of_run(result, 0));
    size_t kept = 0;
    for (size_t i = 0; i < count; i++)
        if (times[i] < level.fastest + CALM_WITHIN || times[i] > level.fastest + explained)
            times[kept++] = exp(times[i]);
    level.usual = log(quantile_of(times, kept, 0.5));
    return level;
}

double calm_slowed_by(const struct drift *drift, double shift)
{
    double further = shift - (drift->machine_sure == 0 ? 0 : drift->machine);
    return copysign(FELT_SHARE * fmin(fabs(further), drift->most_by_neighbours), further);
}

bool calm_is_beyond_caches(const struct case_spec *spec)
{
    const double least_cells = 1e7;
    return (double)spec->rows * (double)spec->columns >= least_cells;
}
