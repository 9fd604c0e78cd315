/* The rules that every kind of comparison shares. */
#include "base/text.h"
#include "reports/analysis/findings.h"
#include "reports/analysis/timings.h"
#include "reports/compare/comparer.h"
#include "reports/result/schema.h"
#include "reports/result/workload.h"

#include <math.h>

/* `same` must rule out a change of so many thresholds. */
enum { SAME_WITHIN = 3 };

struct comparison *add_row(struct comparer *comparer, enum comparison_kind kind, const char *id,
                           const char *group, const char *label)
{
    struct comparison *row =
        record_add(&comparison_record, &comparer->summary->comparisons, comparer->error);
    if (row) {
        row->id = id;
        row->kind = kind;
        row->group = group;
        row->label = label;
    }
    return row;
}

enum comparison_verdict verdict_of_ratio(const struct comparison *row, double threshold)
{
    double near = 1 + threshold;
    double far = 1 + SAME_WITHIN * threshold;
    if (row->ratio > near && row->ratio_low > 1)
        return COMPARISON_SLOWER;
    if (row->ratio < 1 / near && row->ratio_high < 1)
        return COMPARISON_FASTER;
    bool is_close = row->ratio <= near && row->ratio >= 1 / near;
    return is_close && row->ratio_high <= far && row->ratio_low >= 1 / far
               ? COMPARISON_SAME
               : COMPARISON_INCONCLUSIVE;
}

static bool settle(struct comparison *row, enum comparison_verdict verdict, const char *note)
{
    row->verdict = verdict;
    row->note = note;
    return false;
}

bool judge_outcomes(const struct status *before, const struct status *after, bool device_is_gone,
                    struct comparison *row)
{
    bool worked = before->outcome == OUTCOME_OK;
    if (worked && device_is_gone)
        return settle(row, COMPARISON_WRONG, "its device is gone");
    if (!after || after->is_pending)
        return settle(row, COMPARISON_INCOMPARABLE, "it was not run this time");
    if (after->is_put_off)
        return settle(row, COMPARISON_INCOMPARABLE, first_line(after->reason));
    if (worked && after->outcome == OUTCOME_OK)
        return true;
    const char *now =
        after->outcome == OUTCOME_OK
            ? outcome_names[OUTCOME_OK]
            : text_format("%s (%s)", outcome_names[after->outcome], first_line(after->reason));
    return settle(row, worked ? COMPARISON_WRONG : COMPARISON_INCOMPARABLE,
                  text_format("it was %s, and is now %s", outcome_names[before->outcome], now));
}

bool judge_models(const struct bench_case *before, const struct bench_case *after,
                  struct comparison *row)
{
    if (before->used.model_revision != after->used.model_revision)
        return settle(row, COMPARISON_INCOMPARABLE,
                      "another version of treeprobe bins this table's rare values differently");
    if (before->used.model_hash && after->used.model_hash &&
        !text_equal(before->used.model_hash, after->used.model_hash))
        return settle(row, COMPARISON_WRONG,
                      text_format("its model hash was %s, and is now %s", before->used.model_hash,
                                  after->used.model_hash));
    bool is_outside =
        workload_of(&before->spec)->trains_a_model && !case_is_reference(&before->spec);
    if (is_outside && fabs(after->loss - before->loss) > LOSS_TOLERANCE * before->loss + 1e-6)
        return settle(row, COMPARISON_WRONG,
                      text_format("it gives another model: its loss was %.4g, and is now %.4g",
                                  before->loss, after->loss));
    return true;
}
