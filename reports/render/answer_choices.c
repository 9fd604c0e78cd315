/* What `bench` says of the user's libraries: their times, their settings, and which to use. */
#include "base/units.h"
#include "reports/analysis/timings.h"
#include "reports/render/answer.h"
#include "reports/result/workload.h"

enum { MOST_PREDICTIONS = 3 };

static void add_predictions(struct answer *answer, const struct result *result, struct error *error)
{
    size_t end = answer->rows.count + MOST_PREDICTIONS;
    LIST_EACH (item, &result->cases) {
        const struct bench_case *main = timings_main_case_once(result, item);
        if (main && main->used.batch_rows > 0 && answer->rows.count < end)
            answer_add(answer, "Prediction",
                       text_format("%s takes %s for %s, and %s for one.", case_backend(&main->spec),
                                   show_seconds(SAMPLE_MEDIAN(main, predict_batch_s)),
                                   show_plural(main->used.batch_rows, "row"),
                                   show_seconds(SAMPLE_MEDIAN(main, predict_row_s))),
                       error);
    }
}

/* Each swept value is a backend, and a sheet for each would hide how they differ. */
static void add_tables(struct answer *answer, const struct result *result, struct error *error)
{
    bool has_settings = false;
    bool has_choices = false;
    LIST_EACH (item, &result->cases) {
        has_settings |= case_has_users_settings(&item->spec);
        has_choices |= item->spec.settings || item->spec.swept;
    }
    size_t earlier = answer->sheets.count;
    if (has_choices)
        sheets_for_choices(result, &answer->sheets, error);
    if (answer->sheets.count == earlier) {
        sheets_for_times(result, &answer->sheets, error);
        add_predictions(answer, result, error);
    }
    if (has_settings && sheets_for_settings(result, &answer->sheets, error))
        answer->told_in_sheets = FINDING_SETTINGS;
}

static bool has_only_the_reference(const struct result *result)
{
    LIST_EACH (item, &result->cases)
        if (!case_is_reference(&item->spec) || !workload_of(&item->spec)->trains_a_model)
            return false;
    return result->cases.count > 1;
}

void answer_choices(struct answer *answer, const struct result *result, struct error *error)
{
    LIST_EACH (advice, &result->recommendations) {
        answer->headline = text_or(advice->headline, answer->headline);
        answer->code = advice->python;
        answer_add_essential(answer, "Speed", advice->on_speed, error);
        answer_add_essential(answer, "Loss", advice->on_loss, error);
    }
    if (has_only_the_reference(result))
        answer->next_step = "For settings to use in your own library, add `--engine xgboost` or "
                            "`--params FILE`.";
    add_tables(answer, result, error);
}
