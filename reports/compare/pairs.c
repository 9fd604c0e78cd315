/* Cases whose samples were taken in pairs. */
#include "reports/stats/pairs.h"
#include "base/units.h"
#include "reports/compare/comparer.h"

/* A skipped case did not break. If it was skipped, the row gets its verdict. */
static bool was_run(const struct bench_case *item, const char *side, struct comparison *row)
{
    if (item->status.outcome != OUTCOME_SKIPPED || item->status.is_pending)
        return true;
    row->verdict = COMPARISON_INCOMPARABLE;
    row->note = text_format("side %s skipped it", side);
    return false;
}

static void judge_in_pairs(const struct comparer *comparer, const struct bench_case *a,
                           const struct bench_case *b, struct comparison *row)
{
    struct ratio ratio =
        metric_ratio_in_pairs(a, b, row->kind, comparer->latest->before->cases.count);
    ratio_put_in_row(ratio, row);
    row->verdict = metric_verdict(row->kind, ratio, comparer->summary->threshold);
}

static void compare_pair(struct comparer *comparer, const struct bench_case *a,
                         const struct bench_case *b)
{
    const char *label = case_label(&a->spec);
    if (!text_equal(a->id, b->id))
        label = text_format("%s (B: %s)", label, case_title(&b->spec));
    struct comparison *row = add_row(comparer, OF_TIME, a->id, case_backend(&a->spec), label);
    if (row)
        row->id_after = row->subject = b->id;
    if (!row || !was_run(a, "A", row) || !was_run(b, "B", row) ||
        !judge_outcomes(&a->status, &b->status, false, row) ||
        (should_give_one_model(a, b) && !judge_models(a, b, row)) ||
        !judge_predictions(comparer, a, b, row))
        return;
    judge_in_pairs(comparer, a, b, row);
    row->unit = metrics[OF_TIME].unit;
    row->note = text_join(row->verdict == COMPARISON_SLOWER ? where_case_slowed(a, b) : NULL, "; ",
                          show_plural((double)MIN_OF(a->samples.count, b->samples.count), "pair"));
    compare_memory(comparer, a, b);
    compare_other_times(comparer, a, b, judge_in_pairs);
}

void compare_pairs(struct comparer *comparer)
{
    const struct result *a = comparer->latest->before;
    const struct result *b = comparer->latest->after;
    for (size_t i = 0; i < MIN_OF(a->cases.count, b->cases.count); i++)
        compare_pair(comparer, &a->cases.items[i], &b->cases.items[i]);
}
