/* An update seldom slows one case alone. The mean over a family of cases varies less than any one
 * of them, and it takes one test instead of many. So it shows a smaller slowdown. */
#include "reports/compare/comparer.h"

#include <math.h>

/* The chance of a false alarm from each test of a family. */
static const double FAMILY_TAIL = 0.01;

/* A family that is slower than its history must be slower than its baseline too, at this level. */
static const double BACKING_TAIL = 0.05;

/* Fewer runs than these have a mean that is little better than the baseline. */
enum { LEAST_CHECKS = 4 };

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

struct level_sum {
    double fastest, control, calmest, count;
};

static void add_level(struct level_sum *sum, struct calm_level level)
{
    sum->fastest += level.fastest;
    sum->control += level.control;
    sum->calmest += level.calmest;
    sum->count++;
}

/* It is NaN if the sum is of fewer levels than the least. */
static struct calm_level mean_of(struct level_sum sum, double least)
{
    double count = sum.count < least ? (double)NAN : sum.count;
    return (struct calm_level){.fastest = sum.fastest / count,
                               .control = sum.control / count,
                               .calmest = sum.calmest / count};
}

/* It is NaN if the run lacks a member, or if there is only one. */
static struct calm_level mean_level(const struct result *run, const struct members *members)
{
    struct level_sum sum = {0};
    LIST_EACH (item, &members->comparer->latest->after->cases)
        if (is_member(members, item))
            add_level(&sum, level_in(run, item));
    return mean_of(sum, 2);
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

/* The baseline has its own luck, and the mean of all checks since then has far less. */
static double least_against_history(const struct comparer *comparer, const struct members *members,
                                    struct calm_level now, struct learned learned)
{
    struct level_sum sum = {0};
    for (size_t i = 0; i < comparer->history.count; i++) {
        struct calm_level level = mean_level(comparer->history.runs[i], members);
        if (!isnan(level.fastest))
            add_level(&sum, level);
    }
    struct calm_level usual = mean_of(sum, LEAST_CHECKS);
    double margin = learned_margin(learned, FAMILY_TAIL) * sqrt((1 + 1 / sum.count) / 2);
    return now.fastest - usual.fastest - margin - slowed_since(comparer, usual, now);
}

/* Runs that lack a member teach nothing, and the typical case then stands in. */
static struct learned learn_family(const struct members *members)
{
    const struct comparer *comparer = members->comparer;
    struct steps steps = history_steps(&comparer->history, read_family, members);
    if (2 * (double)steps.count < comparer->typical.steps)
        return comparer->typical;
    return learned_from(comparer->drift.least_offset / 2, steps_variance(steps),
                        (double)steps.count);
}

/* A neighbour that stays for most of a run slows all cases, even between calm controls. */
static bool is_busier(const struct comparer *comparer)
{
    const struct result *before = comparer->latest->before;
    const struct result *after = comparer->latest->after;
    return !(calm_usual_control(after) - calm_usual_control(before) < NEVER_CALM) ||
           calm_cores_are_further_apart(after, before, comparer->error);
}

/* A slow drift raises the history's mean, but still shows against the baseline. */
static struct family_change judge_family(const struct comparer *comparer, enum family family)
{
    struct members members = {.family = family, .comparer = comparer};
    struct calm_level then = mean_level(comparer->latest->before, &members);
    struct calm_level now = mean_level(comparer->latest->after, &members);
    struct learned learned = learn_family(&members);
    double mean = now.fastest - then.fastest;
    bool is_shared = do_most_share_in(&members, mean);
    struct family_change change = {.mean = mean,
                                   .may_be_slower_if_calm =
                                       is_shared && mean > learned_margin(learned, BACKING_TAIL)};
    if (!is_shared || is_busier(comparer))
        return change;
    double least = mean - learned_margin(learned, FAMILY_TAIL) - slowed_since(comparer, then, now);
    double by_history = least_against_history(comparer, &members, now, learned);
    if (by_history > 0)
        least = fmax(least, fmin(by_history, mean - learned_margin(learned, BACKING_TAIL)));
    change.least = least;
    return change;
}

void judge_families(struct comparer *comparer)
{
    for (enum family family = 0; family < FAMILIES; family++)
        comparer->families[family] = judge_family(comparer, family);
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
