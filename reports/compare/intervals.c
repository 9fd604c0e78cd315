/* From an estimate to an interval and its verdict. Samples show the noise within a run. A machine
 * can also be slow for a whole run, so the interval is widened by what is known of that. */
#include "reports/compare/comparer.h"

#include <math.h>

/* So many baselines show for themselves how far a whole run may be off. */
enum { ENOUGH_BASELINES = 4 };

static const double LEAST_GPU_OFFSET = 0.01;

/* Two baselines give one degree of freedom, and a margin from that would hide a slowdown of several
 * times. So the degrees of freedom have a floor. The samples' own margin still applies. */
static double margin_of_files(const struct comparer *comparer, struct estimate estimate)
{
    if (estimate.files_freedom == 0)
        return 0;
    double freedom = fmax(estimate.files_freedom, ENOUGH_BASELINES - 1);
    return student_critical(comparer->tail, freedom) * estimate.files_error;
}

/* The allowance and the baselines' scatter cover the same noise, so they are not added. */
static void set_interval(const struct comparer *comparer, struct estimate estimate,
                         struct interval allowance, struct comparison *row)
{
    double change = estimate.after - estimate.before;
    double margin = student_critical(comparer->tail, estimate.freedom) * estimate.error;
    double files_margin = margin_of_files(comparer, estimate);
    row->ratio = exp(change);
    row->ratio_low = exp(change - fmax(margin + allowance.low, files_margin));
    row->ratio_high = exp(change + fmax(margin + allowance.high, files_margin));
}

void judge_gpu_work(const struct comparer *comparer, struct estimate estimate, double threshold,
                    struct comparison *row)
{
    struct interval allowance = {.low = fmax(estimate.then.usual, LEAST_GPU_OFFSET),
                                 .high = fmax(estimate.now.usual, LEAST_GPU_OFFSET)};
    set_interval(comparer, estimate, allowance, row);
    row->verdict = verdict_of_ratio(row, threshold);
}

void allow_for_crowding(const struct comparer *comparer, bool before, bool after,
                        struct comparison *row)
{
    if (!before && !after)
        return;
    if (after)
        row->ratio_low = fmin(row->ratio_low, 1);
    if (before)
        row->ratio_high = fmax(row->ratio_high, 1);
    row->verdict = verdict_of_ratio(row, comparer->summary->threshold);
    row->is_crowded = after && row->verdict == COMPARISON_INCONCLUSIVE;
}

/* What neighbours account for is no reason for doubt. */
static bool is_same_but_for_neighbours(const struct comparer *comparer, struct comparison row)
{
    double change = log(row.ratio);
    row.ratio =
        exp(change - fmin(fmax(comparer->drift.neighbours, fmin(change, 0)), fmax(change, 0)));
    return verdict_of_ratio(&row, comparer->summary->threshold) == COMPARISON_SAME;
}

/* A few samples may all have fallen into slow spells, even though the many controls did not. */
static double spell_allowance(double spell, double samples)
{
    const double felt_share = 0.7;
    const double few = 6;
    return felt_share * spell * few / fmax(samples, few);
}

void judge_host_work(const struct comparer *comparer, struct estimate estimate, const char *device,
                     unsigned threads, struct comparison *row)
{
    const struct drift *drift = &comparer->drift;
    double offset = 0;
    if (comparer->baselines.count < ENOUGH_BASELINES)
        offset = fmax(drift->least_offset, noise_of_device(comparer, device));
    double slowed_after =
        drift->neighbours + spell_allowance(drift->spell_after, estimate.now.count);
    double slowed_before =
        spell_allowance(drift->spell_before, estimate.then.count) - drift->neighbours;
    struct interval allowance = {.low = fmax(fmax(offset, estimate.then.range), slowed_after),
                                 .high = fmax(fmax(offset, estimate.now.range), slowed_before)};
    set_interval(comparer, estimate, allowance, row);
    /* The controls are far steadier than a case, so they can vouch for its change. */
    if (drift->machine_sure > log1p(comparer->summary->threshold))
        row->ratio_low = fmax(row->ratio_low, fmin(row->ratio, exp(drift->machine_sure)));
    row->verdict = verdict_of_ratio(row, comparer->summary->threshold);
    if (row->verdict == COMPARISON_INCONCLUSIVE && is_same_but_for_neighbours(comparer, *row))
        row->verdict = COMPARISON_SAME;
    allow_for_crowding(comparer, drift_crowds_before(drift, comparer->latest->before, threads),
                       drift_crowds_after(drift, comparer->latest->after, threads), row);
}

/* The order within each pair is random, so without a difference each side wins half of the pairs,
 * whatever the machine does meanwhile. */
void judge_paired_figure(const struct bench_case *a, const struct bench_case *b,
                         sample_figure *figure, size_t rows, struct comparison *row)
{
    double logs[MAX_SAMPLES];
    size_t count = MIN_OF(MIN_OF(a->samples.count, b->samples.count), COUNT_OF(logs));
    for (size_t i = 0; i < count; i++)
        logs[i] = log(figure(&b->samples.items[i]) / figure(&a->samples.items[i]));
    sort_values(logs, count);
    struct interval interval = anytime_median(logs, count, FALSE_ALARM_SHARE / 2 / (double)rows);
    row->ratio = exp(quantile_of(logs, count, 0.5));
    row->ratio_low = exp(interval.low);
    row->ratio_high = exp(interval.high);
}
