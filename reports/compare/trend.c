/* The level, or the two levels, that like results keep to. */
#include "reports/analysis/timings.h"
#include "reports/compare/compare.h"
#include "reports/compare/survey.h"

#include <math.h>
#include <stdlib.h>

/* The best of many splits is tried, so a step must be far outside the noise. */
static const double STEP_IN_ERRORS = 5;

static const double DEVIATIONS_PER_MAD = 1.483;

static bool ran_in_turn(const struct result *earlier, const struct result *later)
{
    return result_start_time(later) - result_start_time(earlier) >=
           fmax(earlier->duration_s - 1, 1);
}

static double median_between(const struct trend *trend, size_t first, size_t end, double *scratch)
{
    for (size_t i = first; i < end; i++)
        scratch[i - first] = trend->scores[i].value;
    return spread_of(scratch, end - first).median;
}

/* The noise is how far results lie from their level, and at least their own usual error. */
static void fit_levels(struct trend *trend, size_t step, double *scratch)
{
    trend->step = step;
    trend->levels[1] = median_between(trend, step, trend->count, scratch);
    trend->levels[0] = step ? median_between(trend, 0, step, scratch) : trend->levels[1];
    for (size_t i = 0; i < trend->count; i++)
        scratch[i] = fabs(trend->scores[i].value - trend->levels[i >= step]);
    trend->noise = DEVIATIONS_PER_MAD * spread_of(scratch, trend->count).median;
    for (size_t i = 0; i < trend->count; i++)
        scratch[i] = trend->scores[i].error;
    trend->noise = fmax(trend->noise, spread_of(scratch, trend->count).median);
}

/* The split whose sides' means lie furthest apart, for their sizes. Each side has two or more. */
static size_t likeliest_step(const struct trend *trend)
{
    double total = 0;
    for (size_t i = 0; i < trend->count; i++)
        total += trend->scores[i].value;
    size_t best = 0;
    double widest = 0;
    double sum = trend->scores[0].value;
    for (size_t step = 2; step + 2 <= trend->count; step++) {
        double before = (double)step;
        double after = (double)(trend->count - step);
        sum += trend->scores[step - 1].value;
        double gap = fabs((total - sum) / after - sum / before) / sqrt(1 / before + 1 / after);
        best = gap > widest ? step : best;
        widest = fmax(gap, widest);
    }
    return best;
}

/* One wild result can draw the split to itself, so those on both sides of it must agree. */
static bool step_is_clear(const struct trend *trend)
{
    double rise = trend->levels[1] - trend->levels[0];
    double error =
        trend->noise * sqrt(1 / (double)trend->step + 1 / (double)(trend->count - trend->step));
    for (size_t i = trend->step - 2; i < trend->step + 2; i++)
        if (fabs(trend->scores[i].value - trend->levels[i >= trend->step]) >= fabs(rise) / 2)
            return false;
    return fabs(rise) > fmax(log1p(DEFAULT_THRESHOLD), STEP_IN_ERRORS * error);
}

bool trend_open(struct trend *trend, const struct survey *survey, const char *kind, size_t track,
                struct error *error)
{
    *trend = (struct trend){.results = allocate(survey->count, sizeof *trend->results, error),
                            .scores = allocate(survey->count, sizeof *trend->scores, error),
                            .is_history = true};
    double *scratch =
        trend->results && trend->scores ? allocate(survey->count, sizeof *scratch, error) : NULL;
    for (size_t i = 0; scratch && i < survey->count; i++) {
        size_t index = survey->in_time[i];
        struct score score = survey->tracks.items[track].scores[index];
        if (survey->kinds[index] != kind || isnan(score.value))
            continue;
        if (trend->count > 0)
            trend->is_history &= ran_in_turn(&survey->results[trend->results[trend->count - 1]],
                                             &survey->results[index]);
        trend->results[trend->count] = index;
        trend->scores[trend->count++] = score;
    }
    bool has_any = scratch && trend->count > 0;
    if (has_any)
        fit_levels(trend, trend->is_history ? likeliest_step(trend) : 0, scratch);
    if (has_any && trend->step && !step_is_clear(trend))
        fit_levels(trend, 0, scratch);
    free(scratch);
    return has_any;
}

void trend_close(struct trend *trend)
{
    free(trend->results);
    free(trend->scores);
}
