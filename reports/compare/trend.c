/* The levels that like results keep to. */
#include "base/text.h"
#include "reports/analysis/timings.h"
#include "reports/compare/compare.h"
#include "reports/compare/result_set.h"
#include "reports/stats/apart.h"

#include <math.h>
#include <stdlib.h>

/* The best of many splits is tried, so a step must be far outside the noise. */
static const double STEP_TAIL = 6e-7, AS_IF_KNOWN = 200;

/* Of normal noise: its standard deviation over its mean size. */
static const double DEVIATIONS_PER_MEAN = 1.253;

/* A step is judged by so many results on each side, which keeps other steps out of it. */
enum { NEIGHBOURS = 5, MOST_STEPS = 4 };

static bool ran_in_turn(const struct result *earlier, const struct result *later)
{
    return result_start_time(later) - result_start_time(earlier) >=
           fmax(earlier->duration_s - 1, 1);
}

/* Older results do not name their machine. */
static bool may_be_one_machine(const struct result *a, const struct result *b)
{
    return !a->machine || !b->machine || text_equal(a->machine, b->machine);
}

bool result_set_is_history(const struct result_set *set, const char *kind)
{
    const struct result *last = NULL;
    for (size_t i = 0; i < set->count; i++) {
        const struct result *result = set->in_time[i];
        if (!text_equal(set->kinds[result - set->results], kind) || result->partial)
            continue;
        if (last && !(ran_in_turn(last, result) && may_be_one_machine(last, result)))
            return false;
        last = result;
    }
    return true;
}

static double median_between(const struct trend *trend, size_t first, size_t end, double *scratch)
{
    for (size_t i = first; i < end; i++)
        scratch[i - first] = trend->scores[i].value;
    return spread_of(scratch, end - first).median;
}

/* From the deviations in `scratch`; and at least the results' own usual error. Their median is too
 * often low by chance, so it only caps them for a mean. */
static double noise_from(const struct trend *trend, double *scratch, size_t count)
{
    double cap = 4 * spread_of(scratch, count).median;
    double noise = 0;
    for (size_t i = 0; i < count; i++)
        noise += DEVIATIONS_PER_MEAN * fmin(scratch[i], cap) / (double)count;
    for (size_t i = 0; i < trend->count; i++)
        scratch[i] = trend->scores[i].error;
    return fmax(noise, spread_of(scratch, trend->count).median);
}

static void fit_levels(struct trend *trend, double *scratch)
{
    for (size_t first = 0, end = 1; end <= trend->count; end++) {
        if (end < trend->count && !trend->steps[end])
            continue;
        double level = median_between(trend, first, end, scratch);
        while (first < end)
            trend->levels[first++] = level;
    }
    for (size_t i = 0; i < trend->count; i++)
        scratch[i] = fabs(trend->scores[i].value - trend->levels[i]);
    trend->noise = noise_from(trend, scratch, trend->count);
}

/* In standard errors, or 0 if there is no step. One wild result is none, so the two on each side
 * must keep to their levels. */
static double clarity_of_step(const struct trend *trend, size_t step, double *scratch)
{
    size_t first = step - 1;
    size_t end = step + 1;
    while (first > 0 && step - first < NEIGHBOURS && !trend->steps[first])
        first--;
    while (end < trend->count && end - step < NEIGHBOURS && !trend->steps[end])
        end++;
    if (trend->steps[step] || step - first < 2 || end - step < 2)
        return 0;
    double level_before = median_between(trend, first, step, scratch);
    double level_after = median_between(trend, step, end, scratch);
    double rise = fabs(level_after - level_before);
    for (size_t i = step - 2; i < step + 2; i++)
        if (fabs(trend->scores[i].value - (i < step ? level_before : level_after)) >= rise / 2)
            return 0;
    double error = trend->noise * sqrt(1 / (double)(step - first) + 1 / (double)(end - step));
    struct apart apart = {.after = rise, .error = error, .freedom = AS_IF_KNOWN};
    bool is_step =
        ratio_verdict(ratio_apart(apart, STEP_TAIL), DEFAULT_THRESHOLD) == COMPARISON_SLOWER;
    return is_step ? rise / error : 0;
}

/* Before the steps are known, the noise shows in the changes from one result to the next. */
static void find_steps(struct trend *trend, double *scratch)
{
    for (size_t i = 1; i < trend->count; i++)
        scratch[i - 1] = fabs(trend->scores[i].value - trend->scores[i - 1].value) / sqrt(2);
    trend->noise = noise_from(trend, scratch, trend->count - 1);
    for (int found = 0; found < MOST_STEPS; found++) {
        size_t best = 0;
        double clearest = 0;
        for (size_t step = 2; step + 2 <= trend->count; step++) {
            double clarity = clarity_of_step(trend, step, scratch);
            if (clarity > clearest)
                best = step;
            clearest = fmax(clarity, clearest);
        }
        trend->steps[best] = best > 0;
    }
}

bool trend_open(struct trend *trend, const struct result_set *set, const char *kind, size_t track,
                struct error *error)
{
    *trend = (struct trend){.results = allocate(set->count, sizeof *trend->results, error),
                            .scores = allocate(set->count, sizeof *trend->scores, error),
                            .levels = allocate(set->count, sizeof *trend->levels, error),
                            .steps = allocate(set->count, sizeof *trend->steps, error),
                            .is_history = result_set_is_history(set, kind)};
    double *scratch = trend->results && trend->scores && trend->levels && trend->steps
                          ? allocate(set->count, sizeof *scratch, error)
                          : NULL;
    for (size_t i = 0; scratch && i < set->count; i++) {
        size_t index = (size_t)(set->in_time[i] - set->results);
        struct score score = set->tracks.items[track].scores[index];
        if (!text_equal(set->kinds[index], kind) || isnan(score.value) ||
            set->results[index].partial)
            continue;
        trend->results[trend->count] = index;
        trend->scores[trend->count++] = score;
    }
    bool has_any = scratch && trend->count > 0;
    if (has_any && trend->is_history)
        find_steps(trend, scratch);
    if (has_any)
        fit_levels(trend, scratch);
    free(scratch);
    return has_any;
}

void trend_close(struct trend *trend)
{
    free(trend->results);
    free(trend->scores);
    free(trend->levels);
    free(trend->steps);
}
