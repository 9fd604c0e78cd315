#include "base/text.h"
#include "base/units.h"
#include "reports/analysis/timings.h"
#include "reports/compare/comparer.h"

#include <math.h>
#include <stdlib.h>

static bool open_comparer(struct comparer *comparer, struct result *summary, struct error *error)
{
    *comparer = (struct comparer){.summary = summary, .error = error};
    const struct result *after = result_newest(summary);
    const struct result *newest_baseline = after - 1;
    for (const struct result *before = summary->inputs.items; before < after; before++) {
        if (before->workload_version != newest_baseline->workload_version)
            continue;
        struct pairing *pairing = LIST_ADD(&comparer->baselines, error);
        if (!pairing)
            return false;
        *pairing = (struct pairing){.before = before, .after = after};
        pair_devices(pairing, error);
        comparer->latest = pairing;
    }
    return comparer->latest && error->kind == ERROR_NONE;
}

static void close_comparer(struct comparer *comparer)
{
    LIST_EACH (pairing, &comparer->baselines)
        free(pairing->devices.items);
    free(comparer->baselines.items);
    free(comparer->noise.items);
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
    compare_inputs_among(summary, 1, error);
}

void compare_inputs_among(struct result *summary, size_t machines, struct error *error)
{
    struct comparer comparer;
    if (open_comparer(&comparer, summary, error)) {
        comparer.tail = tail_for(comparer.latest->before) / (double)machines;
        comparer.drift = drift_between(summary->inputs.items, summary->inputs.count - 1,
                                       comparer.latest->after, error);
        pool_noise(&comparer);
        compare_cases(&comparer);
        compare_leaks(&comparer);
        compare_checks(&comparer);
        compare_limits(&comparer);
        list_changes(&comparer);
        report_faults(&comparer);
        report_doubts(&comparer);
    }
    close_comparer(&comparer);
}

void compare_environments(const struct result *before, const struct result *after,
                          struct result *summary, struct error *error)
{
    struct pairing pairing = {.before = before, .after = after};
    pair_devices(&pairing, error);
    list_changes(&(struct comparer){.summary = summary, .latest = &pairing, .error = error});
    free(pairing.devices.items);
}

/* Signs need many pairs, which a long command has no time for. Three will do if every run of one
 * side took twice as long as every run of the other. */
static void judge_far_apart(const struct bench_case *a, const struct bench_case *b, size_t pairs,
                            struct comparison *row)
{
    const size_t least_pairs = 3;
    const double least_gap = 2;
    const double long_s = 1;
    struct spread then = timings_total(a);
    struct spread now = timings_total(b);
    if (a->spec.workload != WORKLOAD_COMMAND || pairs < least_pairs ||
        fmax(then.low, now.low) < long_s ||
        fmax(now.low / then.high, then.low / now.high) < least_gap)
        return;
    row->ratio_low = now.low / then.high;
    row->ratio_high = now.high / then.low;
}

static void judge_pairs(const struct bench_case *a, const struct bench_case *b, size_t cases,
                        struct comparison *row)
{
    judge_paired_figure(a, b, sample_time, cases, row);
    if (isinf(row->ratio_high))
        judge_far_apart(a, b, MIN_OF(a->samples.count, b->samples.count), row);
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
    bool is_clear = row.ratio_low > near || row.ratio_high < 1 / near ||
                    (row.ratio_high <= near && row.ratio_low >= 1 / near);
    return !agree_on_model(a, b, &row) ||
           (is_clear && predictions_are_decided(a, b, cases, threshold));
}

/* A skipped case did not break. If it was skipped, the row gets its verdict. */
static bool was_run(const struct bench_case *item, const char *side, struct comparison *row)
{
    if (item->status.outcome != OUTCOME_SKIPPED || item->status.is_pending)
        return true;
    row->verdict = COMPARISON_INCOMPARABLE;
    row->note = text_format("side %s skipped it", side);
    return false;
}

static void compare_pairs(struct comparer *comparer, const struct bench_case *a,
                          const struct bench_case *b)
{
    const char *backend = case_backend(&a->spec);
    const char *label = case_label(&a->spec);
    bool is_same_case = text_equal(a->id, b->id);
    struct comparison *row =
        add_row(comparer, OF_TIME, a->id, backend,
                is_same_case ? label : text_format("%s (B: %s)", label, case_title(&b->spec)));
    if (row)
        row->id_after = b->id;
    if (!row || !was_run(a, "A", row) || !was_run(b, "B", row) ||
        !judge_outcomes(&a->status, &b->status, false, row) || !agree_on_model(a, b, row))
        return;
    judge_pairs(a, b, comparer->latest->before->cases.count, row);
    row->verdict = verdict_of_ratio(row, comparer->summary->threshold);
    row->before = timings_total(a).median;
    row->after = timings_total(b).median;
    row->unit = "s";
    row->note = text_join(row->verdict == COMPARISON_SLOWER ? where_case_slowed(a, b) : NULL, "; ",
                          show_plural((double)MIN_OF(a->samples.count, b->samples.count), "pair"));
    compare_memory(comparer, a, b);
    compare_predictions(comparer, a, b);
}

void compare_interleaved(struct result *summary, struct error *error)
{
    struct comparer comparer;
    if (open_comparer(&comparer, summary, error)) {
        const struct result *a = comparer.latest->before;
        const struct result *b = comparer.latest->after;
        for (size_t i = 0; i < MIN_OF(a->cases.count, b->cases.count); i++)
            compare_pairs(&comparer, &a->cases.items[i], &b->cases.items[i]);
        list_changes(&comparer);
        report_faults(&comparer);
        report_doubts(&comparer);
    }
    close_comparer(&comparer);
}
