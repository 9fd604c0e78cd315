/* How `check` judges a time. A case is slower if even its fastest sample is slower than the
 * baseline's, by more than this machine varies and than a neighbour explains. It is the same if its
 * usual time is; see calm.h. */
#include "reports/compare/comparer.h"
#include "reports/stats/summary.h"

#include <math.h>
#include <stdlib.h>

/* A library may feel a slow machine so many times as much as the reference does. */
static const double FELT_BY_A_LIBRARY = 1.5;

/* The chance that a case is slower than its interval says. */
static const double UPPER_TAIL = 0.05;

struct timed_thing {
    const struct bench_case *item;
    sample_figure *figure;
    const struct result *now;
};

static struct calm_level level_of_case(const struct result *run, const void *context)
{
    const struct timed_thing *thing = context;
    return calm_level_of(run, result_case(run, thing->item->id), thing->figure);
}

static double read_case(const struct result *run, const void *thing)
{
    return level_of_case(run, thing).fastest;
}

/* The mean over the reference's cases on the CPU with as many threads. Another build of treeprobe
 * has another reference. */
static double read_reference(const struct result *run, const struct timed_thing *thing)
{
    double sum = 0;
    double count = 0;
    LIST_EACH (item, &thing->now->cases) {
        if (!case_is_reference(&item->spec) || !case_is_on_cpu(&item->spec) ||
            item->spec.threads != thing->item->spec.threads ||
            !text_equal(run->build_id, thing->now->build_id))
            continue;
        sum += calm_level_of(run, result_case(run, item->id), sample_time).fastest;
        count++;
    }
    return sum / count;
}

static double read_against_reference(const struct result *run, const void *thing)
{
    return read_case(run, thing) - read_reference(run, thing);
}

static struct learned learn_typical(const struct comparer *comparer, level_reader *read)
{
    const struct result *now = comparer->latest->after;
    double *variances = allocate(now->cases.count + 1, sizeof *variances, comparer->error);
    size_t count = 0;
    size_t most_steps = 0;
    LIST_EACH (item, &now->cases) {
        struct timed_thing thing = {.item = item, .figure = sample_time, .now = now};
        struct steps steps = history_steps(&comparer->history, read, &thing);
        most_steps = MAX_OF(most_steps, steps.count);
        if (variances && steps.count > 0)
            variances[count++] = steps_variance(steps);
    }
    double median = spread_of(variances, count).median;
    free(variances);
    return learned_from(comparer->drift.least_offset / 2, median, (double)most_steps);
}

void learn_from_history(struct comparer *comparer)
{
    const struct pairing *latest = comparer->latest;
    comparer->history = history_of(latest->before);
    comparer->likeness =
        likeness_of(&comparer->history, latest->before, latest->after, comparer->error);
    comparer->typical = learn_typical(comparer, read_case);
    comparer->typical_against_reference = learn_typical(comparer, read_against_reference);
    judge_families(comparer);
}

/* The least slowdown of a library, if the reference's work in the same run stands for the machine.
 * NaN where there is no such work. It cannot stand for a neighbour that it did not meet itself. */
static double least_against_reference(const struct comparer *comparer,
                                      const struct timed_thing *thing, double change, double slowed)
{
    double of_reference =
        read_reference(thing->now, thing) - read_reference(comparer->latest->before, thing);
    struct learned learned =
        learned_for_case(comparer->typical_against_reference,
                         history_steps(&comparer->history, read_against_reference, thing));
    if (isnan(of_reference))
        return NAN;
    double felt = FELT_BY_A_LIBRARY * fmax(of_reference, 0);
    double beyond_clock = of_reference - fmax(comparer->drift.machine, 0);
    bool was_as_calm = slowed <= 0 || beyond_clock > slowed / 4;
    return change - (was_as_calm ? felt : fmax(felt, slowed)) -
           learned_margin(learned, comparer->tail / 2);
}

/* The baseline's fastest sample is no steadier than its distance from the next one suggests. */
static struct learned with_luck_of_baseline(struct learned learned, struct calm_level then)
{
    double gap = then.second - then.fastest;
    learned.variance = fmax(learned.variance, gap * gap / (learned.steps + 1));
    return learned;
}

struct busy_thing {
    const struct timed_thing *thing;
    struct calm_level now;
    struct error *error;
};

/* A neighbour and the distance between cores slow different cases, so one cannot stand for the
 * other. */
static double read_if_as_busy(const struct result *run, const void *context)
{
    const struct busy_thing *busy = context;
    if (calm_cores_are_further_apart(busy->thing->now, run, busy->error))
        return NAN;
    struct calm_level level = level_of_case(run, busy->thing);
    double calmer_by = fmax(busy->now.control - level.control, busy->now.calmest - level.calmest);
    return calmer_by < NEVER_CALM / 2 ? level.fastest : (double)NAN;
}

/* What a neighbour explains, if the cores' controls beside the case are as high as now. That is at
 * most what such a neighbour has done to the case in earlier checks, or to half of the baseline's
 * samples. One calm moment may have been enough to give a run its fastest sample. */
static double slowed_by_neighbour(const struct comparer *comparer, const struct timed_thing *thing,
                                  struct calm_level then, struct calm_level now)
{
    struct busy_thing busy = {.thing = thing, .now = now, .error = comparer->error};
    double worst = history_highest(comparer->latest->before, read_if_as_busy, &busy);
    double slowed = calm_slowed_by(&comparer->drift, now.control - then.calmest);
    if (!isnan(worst))
        slowed = fmin(slowed, fmax(worst, then.median) - then.fastest);
    return fmax(slowed, 0);
}

static double slowed_in_memory(const struct comparer *comparer, const struct case_spec *spec)
{
    return calm_is_beyond_caches(spec) ? fmax(comparer->drift.neighbours, 0) : 0;
}

/* Work that fits the caches surely gains most of what the clock does. */
static double gained_by_clock(const struct comparer *comparer, const struct case_spec *spec)
{
    bool follows_clock = case_is_on_cpu(spec) && !calm_is_beyond_caches(spec);
    return follows_clock ? FELT_SHARE * fmax(-comparer->drift.machine, 0) : 0;
}

/* How much of a slowdown can hide behind a neighbour that only the baseline had. */
static double eased_by_calm(const struct comparer *comparer, struct calm_level then, double control)
{
    return -calm_slowed_by(&comparer->drift, control - then.control);
}

/* Had the case looked slower, it would have been timed again, and met the run's calmer moments. If
 * it is faster than its baseline, a slowdown must first make up for that. */
static double bound_of(const struct comparer *comparer, const struct timed_thing *thing,
                       struct learned learned, struct calm_level then, struct calm_level now)
{
    double control =
        fmin(now.control, fmax(calm_control_of_run(comparer->latest->after), then.control));
    struct calm_level calmer = {.control = control, .calmest = fmin(now.calmest, control)};
    double slowed = slowed_by_neighbour(comparer, thing, then, calmer);
    double luck = learned_margin(learned, BOUND_TAIL);
    double head_start = fmax(then.fastest - now.fastest, eased_by_calm(comparer, then, control));
    double hidden = learned_margin(learned, comparer->tail) + slowed;
    return fmax(hidden, log1p(comparer->summary->threshold)) +
           fmax(luck, head_start + luck / sqrt(2));
}

/* A slowdown that spares a few samples shows only in the interval that the row has already. So does
 * a neighbour that stayed for most of the run, and that is taken off, as is any variation beyond
 * what the interval allowed for. NaN if it showed no slowdown. */
static double least_if_some_are_spared(const struct comparer *comparer,
                                       const struct comparison *row, struct learned learned,
                                       struct calm_level then)
{
    if (row->verdict != COMPARISON_SLOWER)
        return NAN;
    double shift = calm_control_of_run(comparer->latest->after) - then.control;
    double rest = learned_margin(learned, comparer->tail) - comparer->drift.least_offset;
    return log(row->ratio_low) - fmax(calm_slowed_by(&comparer->drift, shift), 0) - fmax(rest, 0);
}

/* If most of the baseline's samples stalled, its usual time would hide a slowdown or show a gain.
 * The fastest samples are then compared instead. */
static struct ratio ratio_to_show(struct calm_level then, struct calm_level now, double low,
                                  double margin_above)
{
    double usual = now.usual - then.usual;
    double fastest = now.fastest - then.fastest;
    if (usual < fastest - CALM_WITHIN || (low > 0 && usual < low))
        return ratio_of_logs(then.fastest, now.fastest, low, fastest + margin_above);
    return ratio_of_logs(then.usual, now.usual, low, fmax(usual + margin_above, fastest));
}

/* The least slowdown against the baseline, with and without the allowance for neighbours. */
struct least {
    double low, if_calm;
};

static struct least least_against_baseline(const struct comparer *comparer,
                                           const struct timed_thing *thing, struct learned learned,
                                           struct calm_level then, struct calm_level now)
{
    const struct case_spec *spec = &thing->item->spec;
    double change = now.fastest - then.fastest + gained_by_clock(comparer, spec);
    double slowed = slowed_by_neighbour(comparer, thing, then, now);
    double in_memory = slowed_in_memory(comparer, spec);
    struct least least = {.if_calm = change - learned_margin(learned, comparer->tail)};
    least.low = least.if_calm - fmax(slowed, in_memory);
    if (thing->figure != sample_time || !case_is_on_cpu(spec) || case_is_reference(spec))
        return least;
    least.low =
        fmax(least.low, least_against_reference(comparer, thing, change, slowed) - in_memory);
    least.if_calm = fmax(least.if_calm, least_against_reference(comparer, thing, change, 0));
    return least;
}

bool estimate_by_history(const struct comparer *comparer, const struct bench_case *before,
                         const struct bench_case *after, struct comparison *row)
{
    struct timed_thing thing = {
        .item = after, .figure = metrics[row->kind].figure, .now = comparer->latest->after};
    struct calm_level then = calm_level_of(comparer->latest->before, before, thing.figure);
    struct calm_level now = calm_level_of(thing.now, after, thing.figure);
    if (comparer->summary->kind != RESULT_CHECK || isnan(now.usual - then.usual))
        return false;
    struct learned learned =
        learned_for_case(comparer->typical, history_steps(&comparer->history, read_case, &thing));
    struct expected expected =
        expected_of(&comparer->likeness, then, level_of_case, &thing, learned);
    learned = with_luck_of_baseline(learned, then);
    double in_memory = slowed_in_memory(comparer, &after->spec);

    struct least least = least_against_baseline(comparer, &thing, learned, then, now);
    row->may_be_slower_if_calm =
        least.if_calm > 0 || family_may_be_slower_if_calm(comparer, &after->spec);
    double low = fmax(fmin(least.low, now.fastest - then.fastest),
                      expected_least(&expected, now, comparer->tail) - in_memory);
    if (row->kind == OF_TIME)
        low = fmax(low, least_by_family(comparer, &after->spec, now.fastest - then.fastest));
    double spared = least_if_some_are_spared(comparer, row, learned, then);
    if (spared > 0 && spared > now.usual - then.usual)
        return false;
    double margin_above =
        learned_margin(learned, UPPER_TAIL) + fmax(eased_by_calm(comparer, then, now.control), 0);
    ratio_put_in_row(ratio_to_show(then, now, fmax(low, spared), margin_above), row);
    double bound = fmin(bound_of(comparer, &thing, learned, then, now),
                        expected_bound(&expected, now, comparer->tail, comparer->summary->threshold,
                                       comparer->drift.least_offset));
    row->bound = fmax(exp(bound + in_memory), row->ratio_high);
    comparer->summary->earlier_checks = comparer->typical.steps;
    return true;
}
