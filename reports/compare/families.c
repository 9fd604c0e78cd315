/* An update seldom slows one case alone. The mean over a family of cases varies less than any one
 * of them, and it takes one test instead of many. So it shows a smaller slowdown. */
#include "reports/compare/comparer.h"

#include <math.h>

/* The chance of a false alarm from each test of a family. */
static const double FAMILY_TAIL = 0.01;

/* A family that is slower at this level is worth timing again, in case a neighbour leaves. */
static const double SUSPECT_TAIL = 0.05;

/* Cases share some of their luck, so their mean has at least this share of one's variance. */
static const double LEAST_SHARE_OF_VARIANCE = 1.0 / 3;

struct members {
    enum family family;
    const struct comparer *comparer;
};

/* Gives FAMILIES for a case that has none. */
static enum family family_of(const struct case_spec *spec)
{
    if (!case_is_on_cpu(spec) || calm_is_beyond_caches(spec))
        return FAMILIES;
    return case_is_reference(spec) ? OF_REFERENCE : OF_LIBRARIES;
}

static struct calm_level level_in(const struct result *run, const struct bench_case *item)
{
    return calm_level_of(run, result_case(run, item->id), sample_time);
}

static double change_of(const struct comparer *comparer, const struct bench_case *item)
{
    const struct pairing *pairing = comparer->latest;
    return level_in(pairing->after, item).fastest - level_in(pairing->before, item).fastest;
}

static bool is_member(const struct members *members, const struct bench_case *item)
{
    const struct comparer *comparer = members->comparer;
    return family_of(&item->spec) == members->family && !isnan(change_of(comparer, item)) &&
           !drift_crowds_after(&comparer->drift, comparer->latest->after, item->spec.threads);
}

static bool shares_in(double change, double mean)
{
    return change > mean / 2;
}

/* A few cases that are far slower raise the mean too, and must not get the others blamed. */
static bool do_most_share_in(const struct members *members, double mean)
{
    size_t count = 0;
    size_t sharing = 0;
    LIST_EACH (item, &members->comparer->latest->after->cases)
        if (is_member(members, item)) {
            count++;
            sharing += shares_in(change_of(members->comparer, item), mean);
        }
    return 2 * sharing > count;
}

/* It is NaN if the run lacks a member, or if there is only one. */
static struct calm_level mean_level(const struct result *run, const void *context)
{
    const struct members *members = context;
    struct calm_level sum = {0};
    double count = 0;
    LIST_EACH (item, &members->comparer->latest->after->cases) {
        if (!is_member(members, item))
            continue;
        struct calm_level level = level_in(run, item);
        sum.fastest += level.fastest;
        sum.control += level.control;
        sum.calmest += level.calmest;
        count++;
    }
    count = count < 2 ? (double)NAN : count;
    return (struct calm_level){.fastest = sum.fastest / count,
                               .second = NAN,
                               .control = sum.control / count,
                               .calmest = sum.calmest / count};
}

/* A run that was busy for most samples may still have had a calm moment for its fastest. */
static double slowed_since(const struct comparer *comparer, struct calm_level then,
                           struct calm_level now)
{
    double shift = fmax(now.control - then.control, now.calmest - then.calmest);
    return fmax(calm_slowed_by(&comparer->drift, shift), 0);
}

static double read_family(const struct result *run, const void *members)
{
    return mean_level(run, members).fastest;
}

/* Runs that lack a member teach nothing, and the typical case then stands in. */
static struct learned learn_family(const struct members *members)
{
    const struct comparer *comparer = members->comparer;
    struct steps steps = history_steps(&comparer->history, read_family, members);
    if (2 * (double)steps.count < comparer->typical.steps)
        return comparer->typical;
    struct learned learned =
        learned_from(comparer->drift.least_offset / 2, steps_variance(steps), (double)steps.count);
    learned.variance = fmax(learned.variance, LEAST_SHARE_OF_VARIANCE * comparer->typical.variance);
    return learned;
}

/* A neighbour that stays for most of a run slows all cases, even between calm controls. */
static bool is_busier(const struct comparer *comparer)
{
    const struct result *before = comparer->latest->before;
    const struct result *after = comparer->latest->after;
    return !(calm_usual_control(after) - calm_usual_control(before) < NEVER_CALM) ||
           calm_cores_are_further_apart(after, before, comparer->error);
}

static struct family_change judge_family(const struct comparer *comparer, enum family family)
{
    const struct pairing *latest = comparer->latest;
    struct members members = {.family = family, .comparer = comparer};
    struct calm_level then = mean_level(latest->before, &members);
    struct calm_level now = mean_level(latest->after, &members);
    struct learned learned = learn_family(&members);
    struct expected expected =
        expected_of(&comparer->likeness, then, mean_level, &members, learned);
    /* These cases fit the caches, so they gain all that the clock does. */
    expected.fastest -= expected.clock_gain;
    struct family_change change = {.mean = now.fastest - then.fastest,
                                   .bound = expected_bound(&expected, now, FAMILY_TAIL,
                                                           comparer->summary->threshold,
                                                           comparer->drift.least_offset)};
    if (!do_most_share_in(&members, change.mean))
        return change;
    change.may_be_slower_if_calm = change.mean > learned_margin(learned, SUSPECT_TAIL);
    change.least = expected_least(&expected, now, FAMILY_TAIL);
    if (!is_busier(comparer))
        change.least = fmax(change.least, change.mean - learned_margin(learned, FAMILY_TAIL) -
                                              slowed_since(comparer, then, now));
    return change;
}

void judge_families(struct comparer *comparer)
{
    double bound = NAN;
    for (enum family family = 0; family < FAMILIES; family++) {
        comparer->families[family] = judge_family(comparer, family);
        bound = fmax(bound, comparer->families[family].bound);
    }
    comparer->summary->bound_of_cpu_work = exp(bound);
}

double least_by_family(const struct comparer *comparer, const struct case_spec *spec, double change)
{
    enum family family = family_of(spec);
    if (family == FAMILIES)
        return NAN;
    struct family_change all = comparer->families[family];
    return all.least > 0 && shares_in(change, all.mean) ? fmin(all.least, change) : (double)NAN;
}

bool family_may_be_slower_if_calm(const struct comparer *comparer, const struct case_spec *spec)
{
    enum family family = family_of(spec);
    return family != FAMILIES && comparer->families[family].may_be_slower_if_calm;
}
