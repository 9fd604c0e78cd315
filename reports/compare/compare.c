#include "base/text.h"
#include "reports/analysis/timings.h"
#include "reports/compare/parts.h"

#include <math.h>
#include <stdlib.h>

static bool open_inquiry(struct inquiry *inquiry, struct result *summary, struct error *error)
{
    *inquiry = (struct inquiry){.summary = summary, .error = error};
    const struct result *after = &summary->inputs.items[summary->inputs.count - 1];
    for (const struct result *before = summary->inputs.items; before < after; before++) {
        if (before->workload_version != after[-1].workload_version)
            continue;
        struct pairing *pairing = LIST_ADD(&inquiry->baselines, error);
        if (!pairing)
            return false;
        *pairing = (struct pairing){.before = before, .after = after};
        pair_devices(pairing, error);
        inquiry->latest = pairing;
    }
    return inquiry->latest && error->kind == ERROR_NONE;
}

static void close_inquiry(struct inquiry *inquiry)
{
    LIST_EACH (pairing, &inquiry->baselines)
        free(pairing->devices.items);
    free(inquiry->baselines.items);
    free(inquiry->noise.items);
}

/* Bonferroni's rule shares the chance of a false alarm out among the times and the peaks. */
static double tail_for(const struct result *before)
{
    size_t count = before->cases.count;
    LIST_EACH (check, &before->checks)
        count += text_starts_with(check->id, "peak.");
    return FALSE_ALARM_SHARE / (double)MAX_OF(count, 1);
}

void compare_inputs(struct result *summary, struct error *error)
{
    struct inquiry inquiry;
    if (open_inquiry(&inquiry, summary, error)) {
        inquiry.tail = tail_for(inquiry.latest->before);
        inquiry.drift = drift_between(summary->inputs.items, summary->inputs.count - 1,
                                      inquiry.latest->after, error);
        pool_noise(&inquiry);
        compare_cases(&inquiry);
        compare_leaks(&inquiry);
        compare_checks(&inquiry);
        compare_limits(&inquiry);
        list_changes(&inquiry);
        conclude(&inquiry);
    }
    close_inquiry(&inquiry);
}

void compare_environments(const struct result *before, const struct result *after,
                          struct result *summary, struct error *error)
{
    struct pairing pairing = {.before = before, .after = after};
    pair_devices(&pairing, error);
    list_changes(&(struct inquiry){.summary = summary, .latest = &pairing, .error = error});
    free(pairing.devices.items);
}

/* The order within each pair is random, so without a difference each side wins half of the pairs,
 * whatever the machine does meanwhile. */
static void judge_pairs(const struct bench_case *a, const struct bench_case *b, size_t cases,
                        struct comparison *row)
{
    double logs[MAX_SAMPLES];
    size_t count = MIN_OF(MIN_OF(a->samples.count, b->samples.count), COUNT_OF(logs));
    for (size_t i = 0; i < count; i++)
        logs[i] = log(sample_time(&b->samples.items[i]) / sample_time(&a->samples.items[i]));
    sort_values(logs, count);
    struct interval interval = anytime_median(logs, count, FALSE_ALARM_SHARE / 2 / (double)cases);
    row->ratio = exp(quantile_of(logs, count, 0.5));
    row->ratio_low = exp(interval.low);
    row->ratio_high = exp(interval.high);
}

/* The sides may have been given other flags, and then need not. */
static bool agree_on_model(const struct bench_case *a, const struct bench_case *b,
                           struct comparison *row)
{
    return !case_same_task(&a->spec, &b->spec) || !case_same_engine(&a->spec, &b->spec) ||
           judge_models(a, b, row);
}

bool compare_is_decided(const struct bench_case *a, const struct bench_case *b, size_t cases,
                        double threshold)
{
    struct comparison row;
    judge_pairs(a, b, cases, &row);
    double near = 1 + threshold;
    return !agree_on_model(a, b, &row) || row.ratio_low > near || row.ratio_high < 1 / near ||
           (row.ratio_high <= near && row.ratio_low >= 1 / near);
}

static void compare_pairs(struct inquiry *inquiry, const struct bench_case *a,
                          const struct bench_case *b)
{
    const char *runner = case_runner(&a->spec);
    const char *label = case_label(&a->spec);
    bool is_same_case = text_equal(a->id, b->id);
    struct comparison *row =
        add_row(inquiry, OF_TIME, a->id, runner,
                is_same_case ? label : text_format("%s (B: %s)", label, case_title(&b->spec)));
    if (row)
        row->id_after = b->id;
    if (!row || !judge_outcomes(&a->status, &b->status, false, row) || !agree_on_model(a, b, row))
        return;
    judge_pairs(a, b, inquiry->latest->before->cases.count, row);
    row->verdict = verdict_of_ratio(row, inquiry->summary->threshold);
    row->before = timings_total(a).median;
    row->after = timings_total(b).median;
    row->unit = "s";
    row->note = text_join(row->verdict == COMPARISON_SLOWER ? where_case_slowed(a, b) : NULL, "; ",
                          text_format("%zu pairs", MIN_OF(a->samples.count, b->samples.count)));
}

void compare_interleaved(struct result *summary, struct error *error)
{
    struct inquiry inquiry;
    if (open_inquiry(&inquiry, summary, error)) {
        const struct result *a = inquiry.latest->before;
        const struct result *b = inquiry.latest->after;
        for (size_t i = 0; i < MIN_OF(a->cases.count, b->cases.count); i++)
            compare_pairs(&inquiry, &a->cases.items[i], &b->cases.items[i]);
        list_changes(&inquiry);
        conclude(&inquiry);
    }
    close_inquiry(&inquiry);
}
