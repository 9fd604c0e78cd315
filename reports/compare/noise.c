/* How far two runs of unchanged software can differ. Samples show the noise within a run. A machine
 * can also be slow for a whole run, which only controls and further baselines show. */
#include "base/text.h"
#include "reports/analysis/timings.h"
#include "reports/compare/comparer.h"

#include <math.h>
#include <stdlib.h>

/* The other cases of a device count for so many degrees of freedom beside a case's own. */
static const double BORROWED_FREEDOM = 6;

static const double LEAST_NOISE = 0.004, UNKNOWN_NOISE = 0.1;

/* Work on the CPU may feel a change in the machine this much more than the controls do. A GPU
 * waits for the host for only a part of its time. */
static const double SHIFT_FACTOR = 1.5;

/* A whole run may be off by this many standard deviations of one sample on the CPU. */
static const double RUN_OFFSET_FACTOR = 1;

/* So many baselines show that offset themselves. */
enum { ENOUGH_BASELINES = 4 };

struct control_summary {
    double usual, spread, count, load;
};

static struct control_summary summarise_controls(const struct result *results, size_t count,
                                                 struct error *error)
{
    number_list logs = {0};
    double load = 0;
    double load_s = 0;
    for (const struct result *result = results; result < results + count; result++)
        LIST_EACH (control, &result->controls) {
            double value = log(control->compute_s * control->memory_s * control->threads_s) / 3;
            double *added = isfinite(value) ? LIST_ADD(&logs, error) : NULL;
            if (added)
                *added = value;
            if (control > result->controls.items && control->other_load_cpus >= 0) {
                const struct control *previous = control - 1;
                load += control->other_load_cpus * (control->at_s - previous->at_s);
                load_s += control->at_s - previous->at_s;
            }
        }
    sort_values(logs.items, logs.count);
    const double normal_deciles = 2.563;
    struct control_summary summary = {.usual = trimmed_of(logs.items, logs.count).mean,
                                      .spread = (quantile_of(logs.items, logs.count, 0.9) -
                                                 quantile_of(logs.items, logs.count, 0.1)) /
                                                normal_deciles,
                                      .count = (double)logs.count,
                                      .load = load_s > 0 ? load / load_s : 0};
    free(logs.items);
    return summary;
}

struct drift drift_between(const struct result *baselines, size_t count, const struct result *after,
                           struct error *error)
{
    struct control_summary then = summarise_controls(baselines, count, error);
    struct control_summary now = summarise_controls(after, 1, error);
    if (then.count == 0 || now.count == 0)
        return (struct drift){0};
    return (struct drift){.shift = now.usual - then.usual,
                          .shift_error =
                              hypot(then.spread / sqrt(then.count), now.spread / sqrt(now.count)),
                          .spread = fmax(then.spread, now.spread),
                          .load_before = then.load,
                          .load_after = now.load};
}

static struct scatter sum_of(struct scatter a, struct scatter b)
{
    return (struct scatter){.squares = a.squares + b.squares, .freedom = a.freedom + b.freedom};
}

struct case_noise {
    struct trimmed after;
    double before, kept_before, files;
    struct scatter within, between;
};

static struct case_noise noise_of_case(const struct comparer *comparer,
                                       const struct bench_case *after,
                                       const struct bench_case *latest)
{
    struct case_noise noise = {.after = timings_log_summary(after)};
    double squares = 0;
    noise.within =
        (struct scatter){.squares = noise.after.squares, .freedom = fmax(noise.after.kept - 1, 0)};
    LIST_EACH (baseline, &comparer->baselines) {
        const struct bench_case *before =
            baseline == comparer->latest && latest ? latest : case_before(baseline, after);
        struct trimmed file = before ? timings_log_summary(before) : (struct trimmed){0};
        if (file.kept == 0)
            continue;
        noise.within = sum_of(noise.within,
                              (struct scatter){.squares = file.squares, .freedom = file.kept - 1});
        noise.before += file.mean;
        squares += file.mean * file.mean;
        noise.kept_before += file.kept;
        noise.files++;
    }
    noise.before /= noise.files;
    if (noise.files > 1)
        noise.between = (struct scatter){
            .squares = fmax(squares - noise.files * noise.before * noise.before, 0),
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

void pool_noise(struct comparer *comparer)
{
    LIST_EACH (after, &comparer->latest->after->cases) {
        struct device_noise *pooled = find_noise(comparer, after->spec.device);
        if (!pooled)
            pooled = LIST_ADD(&comparer->noise, comparer->error);
        if (!pooled)
            return;
        struct case_noise noise = noise_of_case(comparer, after, NULL);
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

struct estimate estimate_case(const struct comparer *comparer, const struct bench_case *before,
                              const struct bench_case *after)
{
    struct case_noise noise = noise_of_case(comparer, after, before);
    struct device_noise pooled = pooled_noise(comparer, after->spec.device);
    struct scatter within = moderated(noise.within, pooled.within);
    struct scatter between = moderated(noise.between, pooled.between);
    if (within.freedom == 0)
        within = (struct scatter){.squares = BORROWED_FREEDOM *
                                             pow(noise_of_device(comparer, after->spec.device), 2),
                                  .freedom = BORROWED_FREEDOM};
    struct estimate estimate = {.before = noise.before,
                                .after = noise.after.mean,
                                .error = deviation_of(within) *
                                         sqrt(1 / noise.kept_before + 1 / noise.after.kept),
                                .freedom = within.freedom};
    double from_files = deviation_of(between) * sqrt(1 + 1 / noise.files);
    if (between.freedom > 0 && from_files > estimate.error) {
        estimate.error = from_files;
        estimate.freedom = between.freedom;
    }
    return estimate;
}

/* Threads that wait for each other can lose any amount to a busy neighbour. */
static bool is_crowded(const struct result *result, double load, double other_load,
                       unsigned threads)
{
    const double busy_cpus = 0.4;
    return load - other_load >= busy_cpus &&
           load + threads >= fact_number(&result->environment, "cpu.allowed_threads") + busy_cpus;
}

void judge_estimate(const struct comparer *comparer, struct estimate estimate, const char *device,
                    unsigned threads, struct comparison *row)
{
    const struct drift *drift = &comparer->drift;
    const struct result *after = comparer->latest->after;
    double change = estimate.after - estimate.before;
    double margin = student_critical(comparer->tail, estimate.freedom) * estimate.error;
    bool on_gpu = result_is_gpu(after, device);
    double shift = on_gpu ? drift->shift : SHIFT_FACTOR * drift->shift;
    if (!on_gpu && comparer->baselines.count < ENOUGH_BASELINES)
        margin += RUN_OFFSET_FACTOR * noise_of_device(comparer, device);
    row->ratio = exp(change);
    row->ratio_low = exp(change - margin - fmax(shift, 0));
    row->ratio_high = exp(change + margin - fmin(shift, 0));
    if (is_crowded(after, drift->load_after, drift->load_before, threads))
        row->ratio_low = fmin(row->ratio_low, 1);
    if (is_crowded(comparer->latest->before, drift->load_before, drift->load_after, threads))
        row->ratio_high = fmax(row->ratio_high, 1);
    row->verdict = verdict_of_ratio(row, comparer->summary->threshold);
    /* What the controls account for is the machine's doing, and no reason for doubt. */
    struct comparison net = *row;
    net.ratio = exp(change - fmin(fmax(drift->shift, fmin(change, 0)), fmax(change, 0)));
    if (row->verdict == COMPARISON_INCONCLUSIVE &&
        verdict_of_ratio(&net, comparer->summary->threshold) == COMPARISON_SAME)
        row->verdict = COMPARISON_SAME;
}
