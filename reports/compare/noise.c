/* The level of a case's times on each side, and how far their noise can move it. */
#include "base/text.h"
#include "reports/analysis/timings.h"
#include "reports/compare/comparer.h"

#include <math.h>

/* The other cases of a device count for so many degrees of freedom beside a case's own. */
static const double BORROWED_FREEDOM = 6;

static const double LEAST_NOISE = 0.004, UNKNOWN_NOISE = 0.1;

static struct scatter sum_of(struct scatter a, struct scatter b)
{
    return (struct scatter){.squares = a.squares + b.squares, .freedom = a.freedom + b.freedom};
}

/* One case in one result, or the mean of several. */
struct side {
    double level, fast, kept;
    struct variation variation;
    struct scatter within;
};

static struct side side_of(const struct bench_case *item, sample_figure *figure)
{
    struct summary logs = item ? timings_summary(item, figure) : summary_of(NULL, 0);
    return (struct side){
        .level = logs.level,
        .fast = logs.fast,
        .kept = logs.trimmed.kept,
        .variation = {.count = logs.count,
                      .usual = logs.trimmed.mean - logs.fast,
                      .range = logs.slow - logs.fast},
        .within = {.squares = logs.trimmed.squares, .freedom = fmax(logs.trimmed.kept - 1, 0)}};
}

struct case_noise {
    struct side before, after; /* the first is the mean of the baselines */
    double files;
    struct scatter within, between;
};

static struct case_noise noise_of_case(const struct comparer *comparer,
                                       const struct bench_case *after,
                                       const struct bench_case *latest, sample_figure *figure)
{
    struct case_noise noise = {.after = side_of(after, figure)};
    double squares = 0;
    noise.within = noise.after.within;
    LIST_EACH (baseline, &comparer->baselines) {
        bool is_given = baseline == comparer->latest && latest;
        struct side file = side_of(is_given ? latest : case_before(baseline, after), figure);
        if (file.kept == 0)
            continue;
        noise.within = sum_of(noise.within, file.within);
        noise.before.level += file.level;
        noise.before.fast += file.fast;
        noise.before.variation.count += file.variation.count;
        noise.before.variation.usual += file.variation.usual;
        noise.before.variation.range += file.variation.range;
        noise.before.kept += file.kept;
        squares += file.fast * file.fast;
        noise.files++;
    }
    noise.before.level /= noise.files;
    noise.before.fast /= noise.files;
    noise.before.variation.usual /= noise.files;
    noise.before.variation.range /= noise.files;
    if (noise.files > 1)
        noise.between =
            (struct scatter){.squares = fmax(squares - noise.files * pow(noise.before.fast, 2), 0),
                             .freedom = noise.files - 1};
    return noise;
}

static struct device_noise *find_noise(const struct comparer *comparer, const char *device)
{
    LIST_EACH (pooled, &comparer->noise)
        if (text_equal(pooled->device, device))
            return pooled;
    return NULL;
}

/* A case that the baseline lacks must not change the verdicts on the others. */
void pool_noise(struct comparer *comparer)
{
    LIST_EACH (after, &comparer->latest->after->cases) {
        if (!case_before(comparer->latest, after))
            continue;
        struct device_noise *pooled = find_noise(comparer, after->spec.device);
        if (!pooled)
            pooled = LIST_ADD(&comparer->noise, comparer->error);
        if (!pooled)
            return;
        struct case_noise noise = noise_of_case(comparer, after, NULL, sample_time);
        *pooled = (struct device_noise){.device = after->spec.device,
                                        .within = sum_of(pooled->within, noise.within),
                                        .between = sum_of(pooled->between, noise.between)};
    }
}

static struct device_noise pooled_noise(const struct comparer *comparer, const char *device)
{
    const struct device_noise *pooled = find_noise(comparer, device);
    return pooled ? *pooled : (struct device_noise){0};
}

static double deviation_of(struct scatter scatter)
{
    return fmax(sqrt(scatter.squares / scatter.freedom), LEAST_NOISE);
}

double noise_of_device(const struct comparer *comparer, const char *device)
{
    struct scatter within = pooled_noise(comparer, device).within;
    return within.freedom > 0 ? deviation_of(within) : fmax(comparer->drift.spread, UNKNOWN_NOISE);
}

static struct scatter moderated(struct scatter own, struct scatter all)
{
    struct scatter others = {.squares = all.squares - own.squares,
                             .freedom = all.freedom - own.freedom};
    double share = others.freedom > 0 ? fmin(BORROWED_FREEDOM / others.freedom, 1) : 0;
    return sum_of(own, (struct scatter){.squares = fmax(others.squares, 0) * share,
                                        .freedom = others.freedom * share});
}

static struct estimate estimate_from(const struct comparer *comparer, struct case_noise noise,
                                     const char *device)
{
    if (noise.within.freedom == 0)
        noise.within = (struct scatter){.squares = BORROWED_FREEDOM *
                                                   pow(noise_of_device(comparer, device), 2),
                                        .freedom = BORROWED_FREEDOM};
    struct apart apart = {.before = noise.before.level,
                          .after = noise.after.level,
                          .error = deviation_of(noise.within) *
                                   sqrt(1 / noise.before.kept + 1 / noise.after.kept),
                          .freedom = noise.within.freedom};
    apart.lean = (noise.after.fast - noise.before.fast) - (apart.after - apart.before);
    if (noise.between.freedom > 0) {
        apart.runs_error = deviation_of(noise.between) * sqrt(1 + 1 / noise.files);
        apart.runs_freedom = noise.between.freedom;
    }
    return (struct estimate){
        .apart = apart, .then = noise.before.variation, .now = noise.after.variation};
}

/* Release 0.2.0 kept only a function's fastest calls, and gave those as its time. */
static double fastest_call_time(const struct sample *sample)
{
    return isnan(sample->fastest_call_s) ? sample->boost_s : sample->fastest_call_s;
}

/* Only a whole time borrows from the device's other cases. Their noise is not that of a part. */
struct estimate estimate_metric(const struct comparer *comparer, const struct bench_case *before,
                                const struct bench_case *after, enum comparison_kind kind)
{
    sample_figure *figure = metrics[kind].figure;
    if (kind == OF_TIME && (case_lacks_mean_call(before) || case_lacks_mean_call(after)))
        figure = fastest_call_time;
    struct case_noise noise = noise_of_case(comparer, after, before, figure);
    if (kind == OF_TIME) {
        struct device_noise pooled = pooled_noise(comparer, after->spec.device);
        noise.within = moderated(noise.within, pooled.within);
        noise.between = moderated(noise.between, pooled.between);
    }
    return estimate_from(comparer, noise, after->spec.device);
}
