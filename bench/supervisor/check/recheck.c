#include "bench/supervisor/check/recheck.h"

#include "base/os/clock.h"
#include "bench/supervisor/check/confirm.h"
#include "bench/supervisor/check/standing.h"
#include "bench/supervisor/timing/controls.h"
#include "bench/supervisor/timing/sample.h"

#include <stdlib.h>

/* More samples than these would tell nothing new, and would only swell the history. */
enum { MOST_SAMPLES = 100 };

/* A slowdown is timed in so many further passes before it is reported, even past the deadline. */
enum { CONFIRMING_PASSES = 2 };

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

static bool needs_sample(const struct passes *passes, const comparison_list *rows,
                         const struct bench_case *item)
{
    if (item->status.outcome != OUTCOME_OK || item->samples.count >= MOST_SAMPLES)
        return false;
    if (!passes->baseline)
        return has_time(passes);
    LIST_EACH (row, rows)
        if ((row->kind == OF_TIME || row->kind == OF_GPU_WORK) &&
            text_equal(row->id_after, item->id) && is_doubtful(passes, row))
            return true;
    return false;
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
    LIST_EACH (item, &suite->result.cases) {
        if (error->kind != ERROR_NONE || !needs_sample(passes, &rows, item))
            continue;
        has_timed = suite_time_controls_if_due(suite, error) &&
                    bench_take_sample(suite, &passes->expected_models, item, error);
    }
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
    return suite_checkpoint(passes.suite, error);
}

bool recheck_learn_variation(struct suite *suite, double duration_s, struct error *error)
{
    struct passes passes = {.suite = suite, .deadline = clock_seconds() + duration_s};
    return make_passes(passes, "learning how much the times vary", error);
}

bool recheck_against(struct suite *suite, const struct result *baseline, double duration_s,
                     struct error *error)
{
    if (!confirm_faults(suite, baseline, error))
        return false;
    struct passes passes = {
        .suite = suite, .baseline = baseline, .deadline = clock_seconds() + duration_s};
    return make_passes(passes, "timing the doubtful cases again", error);
}
