#include "bench/commands/check/recheck.h"

#include "base/os/clock.h"
#include "bench/commands/check/confirm.h"
#include "bench/commands/check/standing.h"
#include "bench/commands/libraries/coverage.h"
#include "bench/commands/timing/controls.h"
#include "bench/commands/timing/sample.h"

#include "bench/commands/timing/stage.h"
#include "reports/analysis/timings.h"
#include "reports/compare/compare.h"

#include <stdlib.h>

/* More samples than these would tell nothing new, and would only swell the history. */
enum { MOST_SAMPLES = 100 };

/* A slowdown is timed in so many further passes before it is reported, even past the deadline. */
enum { CONFIRMING_PASSES = 2 };

/* A GPU's own work is the steadiest, so a further sample tells the most there. */
enum { GPU_WORK_TURNS = 3 };

/* A slow spell of the machine may look like a smaller slowdown, which is therefore timed for as
 * long as is allowed. */
static const double BEYOND_ANY_SPELL = 1.5;

struct passes {
    struct suite *suite;
    const struct result *baseline; /* NULL while one is being recorded */
    double deadline;
    size_t done;
    expected_model_list expected_models;
};

static bool has_time(const struct passes *passes)
{
    return clock_seconds() < passes->deadline;
}

static bool is_doubtful(const struct passes *passes, const struct comparison *row)
{
    if (row->verdict == COMPARISON_SLOWER && passes->done < CONFIRMING_PASSES)
        return true;
    if (row->verdict == COMPARISON_SLOWER)
        return row->ratio_low < BEYOND_ANY_SPELL && has_time(passes);
    return row->verdict == COMPARISON_INCONCLUSIVE && has_time(passes);
}

static bool is_in_doubt(const struct passes *passes, const comparison_list *rows,
                        const struct bench_case *item, enum comparison_kind kind)
{
    if (!passes->baseline)
        return has_time(passes) &&
               (kind == OF_TIME || compare_is_gpu_work(&passes->suite->result, &item->spec));
    LIST_EACH (row, rows) {
        enum comparison_kind timed_with =
            timings_prediction_figure(row->kind) ? OF_TIME : row->kind;
        if (timed_with == kind && text_equal(row->id_after, item->id) && is_doubtful(passes, row))
            return true;
    }
    return false;
}

static bool time_case(struct passes *passes, struct bench_case *item, struct error *error)
{
    return error->kind == ERROR_NONE && item->status.outcome == OUTCOME_OK &&
           item->samples.count < MOST_SAMPLES && suite_time_controls_if_due(passes->suite, error) &&
           bench_take_sample(passes->suite, &passes->expected_models, item, error);
}

static bool time_doubtful(struct passes *passes, const comparison_list *rows,
                          enum comparison_kind kind, struct error *error)
{
    bool has_timed = false;
    LIST_EACH (item, &passes->suite->result.cases)
        if (is_in_doubt(passes, rows, item, kind))
            has_timed |= time_case(passes, item, error);
    return has_timed;
}

/* Gives whether it timed any case. */
static bool make_pass(struct passes *passes, struct error *error)
{
    struct suite *suite = passes->suite;
    struct text_scope scope = text_scope_open();
    comparison_list rows = {0};
    if (passes->baseline)
        rows = standing_rows(suite, passes->baseline, error);
    bool has_timed = false;
    for (int i = 0; i < GPU_WORK_TURNS; i++)
        has_timed |= time_doubtful(passes, &rows, OF_GPU_WORK, error);
    has_timed |= time_doubtful(passes, &rows, OF_TIME, error);
    free(rows.items);
    text_scope_close(scope);
    passes->done++;
    return has_timed;
}

static bool make_passes(struct passes passes, const char *purpose, struct error *error)
{
    struct progress *progress = &passes.suite->progress;
    progress_begin(progress, "check", 0, 0);
    progress_step(progress, purpose, 1);
    while (make_pass(&passes, error))
        continue;
    progress_end(progress);
    free(passes.expected_models.items);
    return error->kind == ERROR_NONE && bench_explain_failures(passes.suite, error);
}

/* The libraries have only a minute at first, and a first build of kernels can take longer. Left
 * untried, such a case could hide the very fault that the check is for. */
static bool try_what_was_put_off(struct suite *suite, struct error *error)
{
    struct passes passes = {.suite = suite};
    progress_begin(&suite->progress, "check", 0, 0);
    LIST_EACH (item, &suite->result.cases) {
        if (!item->status.is_put_off || error->kind != ERROR_NONE)
            continue;
        progress_step_case(&suite->progress, &item->spec, 1);
        item->status = status_pending();
        if (bench_take_sample(suite, &passes.expected_models, item, error))
            for (int i = 0; i < CONFIRMING_PASSES; i++)
                time_case(&passes, item, error);
    }
    progress_end(&suite->progress);
    free(passes.expected_models.items);
    coverage_update(&suite->result);
    return error->kind == ERROR_NONE;
}

bool recheck_learn_variation(struct suite *suite, double duration_s, struct error *error)
{
    if (!try_what_was_put_off(suite, error))
        return false;
    struct passes passes = {.suite = suite, .deadline = clock_seconds() + duration_s};
    return make_passes(passes, "learning how much the times vary", error);
}

bool recheck_against(struct suite *suite, const struct result *baseline, double duration_s,
                     struct error *error)
{
    if (!try_what_was_put_off(suite, error) || !confirm_faults(suite, baseline, error))
        return false;
    struct passes passes = {
        .suite = suite, .baseline = baseline, .deadline = clock_seconds() + duration_s};
    return make_passes(passes, "timing the doubtful cases again", error);
}
