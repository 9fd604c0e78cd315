#include "reports/compare/calm.h"

#include "reports/analysis/timings.h"
#include "reports/stats/summary.h"

#include <math.h>

/* A neighbour may also come and go between two controls, so one calm sample proves little. */
enum { LEAST_CALM_SAMPLES = 3 };

static const struct calm_level UNKNOWN = {
    .fastest = NAN, .second = NAN, .median = NAN, .usual = NAN, .control = NAN, .calmest = NAN};

/* A small training took 1.35 times as long where the handover took four times as long. */
static const double HANDOVER_WEIGHT = 0.28;

/* The cores' control, as a logarithm. It counts a slower handover like a neighbour. Only its
 * changes have a meaning, and a run on one CPU has no handover. */
static double disturbance_of(const struct control *control)
{
    const double usual_handover_s = 1e-7;
    double handover = control->handover_s > 0 ? log(control->handover_s / usual_handover_s) : 0;
    return log(control->core_s) + HANDOVER_WEIGHT * handover;
}

/* Of the cores' control, where each counts as the slower of two in a row. */
static double quantile_of_run(const struct result *result, double share)
{
    double controls[MAX_SAMPLES];
    size_t count = 0;
    size_t stride = CEIL_DIV(result->controls.count, COUNT_OF(controls));
    for (size_t i = 0; i < result->controls.count; i += stride) {
        const struct control *all = result->controls.items;
        size_t previous = i > 0 ? i - 1 : 0;
        controls[count] = fmax(disturbance_of(&all[previous]), disturbance_of(&all[i]));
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

bool calm_cores_are_further_apart(const struct result *result, const struct result *other,
                                  struct error *error)
{
    size_t handover = offsetof(struct control, handover_s);
    return drift_level(result, handover, error) - drift_level(other, handover, error) > log(2);
}

/* The slower of the controls before and after it. */
static double control_beside(const struct result *result, const struct sample *sample)
{
    const struct control *all = result->controls.items;
    size_t count = result->controls.count;
    if (isnan(sample->at_s))
        return NAN;
    size_t next = 0;
    while (next < count && !(all[next].at_s > sample->at_s))
        next++;
    double before = next > 0 ? disturbance_of(&all[next - 1]) : (double)NAN;
    return next < count ? fmax(before, disturbance_of(&all[next])) : before;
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

/* A sample that a neighbour may have slowed counts as a calm one. If it were left out, a few that
 * stalled for another reason would become the median. The times are sorted logarithms. */
static double usual_of(const struct result *result, double *times, size_t count)
{
    double explained = FELT_SHARE * (quantile_of_run(result, 0.9) - quantile_of_run(result, 0));
    double fastest = times[0];
    size_t calm = 0;
    while (calm < count && times[calm] < fastest + CALM_WITHIN)
        calm++;
    double calm_time = quantile_of(times, calm, 0.5);
    for (size_t i = 0; i < count; i++)
        times[i] = exp(i >= calm && times[i] <= fastest + explained ? calm_time : times[i]);
    sort_values(times, count);
    return log(quantile_of(times, count, 0.5));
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
        return UNKNOWN;
    struct calm_level level = {.fastest = times[0],
                               .second = times[MIN_OF(1, count - 1)],
                               .median = quantile_of(times, count, 0.5),
                               .control = controls[MIN_OF(known, LEAST_CALM_SAMPLES) - 1],
                               .calmest = controls[0]};
    level.usual = usual_of(result, times, count);
    return level;
}

double calm_slowed_by(const struct drift *drift, double shift)
{
    double by_clock = drift->machine_sure == 0 ? drift->machine : 0;
    double further = shift - drift->machine;
    return by_clock +
           copysign(FELT_SHARE * fmin(fabs(further), drift->most_by_neighbours), further);
}

bool calm_is_beyond_caches(const struct case_spec *spec)
{
    const double least_cells = 1e7;
    return (double)spec->rows * (double)spec->columns >= least_cells;
}
