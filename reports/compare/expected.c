#include "reports/compare/expected.h"

#include <math.h>

/* Fewer runs than these have a mean that is little better than the baseline. */
enum { LEAST_RUNS = 4 };

/* A control is like the history's up to so many deviations above their mean, and within these
 * limits. A control that never varied may still move a little. */
static const double ALIKE_DEVIATIONS = 3, ALWAYS_ALIKE = 0.02, NEVER_ALIKE = 0.25;

/* A baseline is taken to be lucky, or unlucky, by at most so many deviations. The rest of its
 * distance from the history is a drift, which must not be learned as normal. */
static const double BASELINE_LUCK = 1.3;

/* A case whose two fastest samples lie far apart may seem steady in a few runs only by chance. Its
 * variance is at least this share of that gap's square. */
static const double SHARE_OF_GAP = 0.1;

/* One figure in each run of the history that has it. */
struct levels {
    double values[MOST_STEPS + 1];
    size_t count;
};

static void add_level(struct levels *levels, double value)
{
    if (isfinite(value))
        levels->values[levels->count++] = value;
}

static double mean_of(const struct levels *levels)
{
    double sum = 0;
    for (size_t i = 0; i < levels->count; i++)
        sum += levels->values[i];
    return levels->count < LEAST_RUNS ? (double)NAN : sum / (double)levels->count;
}

static double most_alike(const struct levels *levels)
{
    double deviation = sqrt(steps_variance(steps_between(levels->values, levels->count)));
    return mean_of(levels) + fmin(ALIKE_DEVIATIONS * deviation + ALWAYS_ALIKE, NEVER_ALIKE);
}

static double clock_of(const struct result *run, struct error *error)
{
    return drift_level(run, offsetof(struct control, chain_s), error);
}

struct likeness likeness_of(const struct history *history, const struct result *baseline,
                            const struct result *now, struct error *error)
{
    struct levels clocks = {0};
    struct levels controls = {0};
    for (size_t i = 0; i < history->count; i++) {
        add_level(&clocks, clock_of(history->runs[i], error));
        add_level(&controls, calm_usual_control(history->runs[i]));
    }
    double clock = clock_of(now, error);
    bool is_alike = clock < most_alike(&clocks) &&
                    calm_usual_control(now) < most_alike(&controls) &&
                    !calm_cores_are_further_apart(now, baseline, error);
    if (!is_alike)
        return (struct likeness){0};
    return (struct likeness){.history = *history, .clock_gain = fmax(mean_of(&clocks) - clock, 0)};
}

/* The baseline may also have had calmer moments than the history, or one lucky sample. */
static double near_baseline(struct calm_level mean, struct calm_level then, double variance)
{
    if (isnan(mean.fastest))
        return NAN;
    double luck = BASELINE_LUCK * sqrt(variance);
    double busier = fmax(fmax(mean.control - then.control, mean.calmest - then.calmest), 0);
    double highest = fmax(then.fastest, then.second) + luck + FELT_SHARE * busier;
    return fmax(fmin(mean.fastest, highest), then.fastest - luck);
}

struct expected expected_of(const struct likeness *likeness, struct calm_level then,
                            calm_reader *read, const void *thing, struct learned learned)
{
    struct levels fastest = {0};
    struct levels controls = {0};
    struct levels calmest = {0};
    struct levels squared_gaps = {0};
    for (size_t i = 0; i < likeness->history.count; i++) {
        struct calm_level level = read(likeness->history.runs[i], thing);
        add_level(&fastest, level.fastest);
        add_level(&controls, level.control);
        add_level(&calmest, level.calmest);
        add_level(&squared_gaps, pow(level.second - level.fastest, 2));
    }
    struct calm_level mean = {
        .fastest = mean_of(&fastest), .control = mean_of(&controls), .calmest = mean_of(&calmest)};
    learned.variance = fmax(learned.variance, SHARE_OF_GAP * mean_of(&squared_gaps));
    return (struct expected){
        .baseline = then.fastest,
        .mean = mean.fastest,
        .fastest = near_baseline(mean, then, learned.variance),
        .clock_gain = likeness->clock_gain,
        .most_control = most_alike(&controls),
        .most_calmest = most_alike(&calmest),
        .learned = learned,
        .runs = (double)fastest.count,
    };
}

/* A learned margin is for two runs with equal luck, and a mean has less. */
static double margin_of(const struct expected *expected, double tail)
{
    return learned_margin(expected->learned, tail) * sqrt((1 + 1 / expected->runs) / 2);
}

double expected_least(const struct expected *expected, struct calm_level now, double tail)
{
    if (now.control > expected->most_control || now.calmest > expected->most_calmest)
        return NAN;
    return now.fastest - expected->fastest - margin_of(expected, tail);
}

/* Had the case looked slower, further samples would have met more of the calm moments. If this run
 * is faster than the mean, half of that is taken to last, and a slowdown must make up for it. */
double expected_bound(const struct expected *expected, struct calm_level now, double tail,
                      double threshold, double least_offset)
{
    if (isnan(expected->fastest) || now.calmest > expected->most_calmest)
        return NAN;
    double head_start = fmax(expected->clock_gain, (expected->mean - now.fastest) / 2);
    double found_from =
        fmax(expected->fastest + margin_of(expected, tail), expected->baseline + log1p(threshold));
    double bound = found_from - (expected->mean - head_start) + margin_of(expected, BOUND_TAIL);
    return fmax(bound, log1p(threshold) + least_offset);
}
