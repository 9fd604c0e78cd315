/* A training can diverge, and its time then says little about one that a person would keep. */
#include "base/text.h"
#include "reports/analysis/findings.h"

/* The fewer the rows, the more a sound model may overfit. A tiny table is not judged at all. */
static const struct {
    size_t from_rows;
    double most_against_constant;
} limits[] = {{20000, 1.1}, {100, 2}};

static bool is_poor(const struct bench_case *item)
{
    for (size_t i = 0; i < COUNT_OF(limits); i++)
        if (item->spec.rows >= limits[i].from_rows)
            return item->used.constant_loss > 0 &&
                   item->loss > limits[i].most_against_constant * item->used.constant_loss;
    return false;
}

void find_poor_model(struct result *result, const struct bench_case *item, struct error *error)
{
    if (item->status.outcome != OUTCOME_OK || item->spec.constant_labels || !is_poor(item))
        return;
    const char *message = text_format(
        "%s (%s) reached a held-out %s of %.4g. Predicting a constant gives %.4g.",
        case_backend(&item->spec), case_shape(&item->spec),
        objectives[item->spec.training.objective].loss_name, item->loss, item->used.constant_loss);
    finding_add(&result->findings,
                finding_make(FINDING_POOR_MODEL, message,
                             "The model has diverged or overfits. Try a lower learning rate, more "
                             "L2, or a higher minimum child weight."),
                error);
}
