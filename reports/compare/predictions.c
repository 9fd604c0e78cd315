/* The times of a case's predictions: for a batch, and for one row. */
#include "base/units.h"
#include "reports/compare/comparer.h"
#include "reports/result/schema.h"

#include <math.h>

/* A prediction is over in microseconds or milliseconds, so where a process's memory happens to lie
 * moves it more than it moves a training. It must change by so many thresholds. */
enum { THRESHOLDS = 2 };

static const enum comparison_kind kinds[] = {OF_PREDICTED_BATCH, OF_PREDICTED_ROW};

static bool are_comparable(const struct bench_case *before, const struct bench_case *after,
                           enum comparison_kind kind)
{
    sample_figure *figure = timings_prediction_figure(kind);
    return timings_log_summary_of(before, figure).kept > 0 &&
           timings_log_summary_of(after, figure).kept > 0 &&
           (kind == OF_PREDICTED_ROW || before->used.batch_rows == after->used.batch_rows);
}

static void judge_in_pairs(const struct bench_case *a, const struct bench_case *b, size_t cases,
                           double threshold, struct comparison *row)
{
    sample_figure *figure = timings_prediction_figure(row->kind);
    judge_paired_figure(a, b, figure, COUNT_OF(kinds) * cases, row);
    row->verdict = verdict_of_ratio(row, THRESHOLDS * threshold);
    row->before = exp(timings_log_summary_of(a, figure).mean);
    row->after = exp(timings_log_summary_of(b, figure).mean);
}

static void judge_apart(const struct comparer *comparer, const struct bench_case *before,
                        const struct bench_case *after, struct comparison *row)
{
    struct estimate estimate =
        estimate_figure(comparer, before, after, timings_prediction_figure(row->kind));
    judge_host_work(comparer, estimate, after->spec.device, after->spec.threads, row);
    row->verdict = verdict_of_ratio(row, THRESHOLDS * comparer->summary->threshold);
    row->before = exp(estimate.before);
    row->after = exp(estimate.after);
}

static void compare_prediction(struct comparer *comparer, const struct bench_case *before,
                               const struct bench_case *after, enum comparison_kind kind)
{
    double rows = kind == OF_PREDICTED_ROW ? 1 : before->used.batch_rows;
    struct comparison *row = add_row(
        comparer, kind, text_format("%s/%s", comparison_kind_names[kind], text_or(before->id, "?")),
        case_backend(&before->spec),
        text_format("predicting %s (%s)", show_plural(rows, "row"), case_label(&before->spec)));
    if (!row)
        return;
    row->id_after = after->id;
    row->unit = "s";
    if (result_is_interleaved(comparer->summary))
        judge_in_pairs(before, after, comparer->latest->before->cases.count,
                       comparer->summary->threshold, row);
    else
        judge_apart(comparer, before, after, row);
}

void compare_predictions(struct comparer *comparer, const struct bench_case *before,
                         const struct bench_case *after)
{
    for (size_t i = 0; i < COUNT_OF(kinds); i++)
        if (are_comparable(before, after, kinds[i]))
            compare_prediction(comparer, before, after, kinds[i]);
}

bool predictions_are_decided(const struct bench_case *a, const struct bench_case *b, size_t cases,
                             double threshold)
{
    for (size_t i = 0; i < COUNT_OF(kinds); i++) {
        struct comparison row = {.kind = kinds[i]};
        if (are_comparable(a, b, kinds[i]))
            judge_in_pairs(a, b, cases, threshold, &row);
        if (row.verdict == COMPARISON_INCONCLUSIVE)
            return false;
    }
    return true;
}
