#include "bench/commands/check/recheck.h"

#include "bench/commands/check/confirm.h"
#include "bench/commands/check/standing.h"
#include "bench/commands/libraries/coverage.h"
#include "bench/commands/timing/controls.h"
#include "bench/commands/timing/sample.h"
#include "bench/commands/timing/stage.h"
#include "bench/commands/timing/thrift.h"
#include "bench/experiment/stop_rules.h"
#include "reports/analysis/timings.h"
#include "reports/compare/calm.h"
#include "reports/compare/case_metrics.h"
#include "reports/compare/compare.h"

#include <math.h>
#include <stdlib.h>

/* More samples than these would tell nothing new, and would only swell the history. */
enum { MOST_SAMPLES = 100 };

/* A slowdown is timed in so many further passes before it is reported, even past the deadline. */
enum { CONFIRMING_PASSES = 2 };

/* A GPU's own work is the steadiest, so a further sample tells the most there. */
enum { GPU_WORK_TURNS = 3 };

/* A slow spell of the machine may look like a smaller slowdown. Unless the controls tell the two
 * apart, that is timed for as long as is allowed. */
static const double BEYOND_ANY_SPELL = 1.5;

struct passes {
    struct suite *suite;
    comparison_list rows; /* as they stood before the pass */
    size_t gpu_entries;   /* which come first, and are for the GPU's own work */
};

/* The samples that settle a doubtful case, and the fewest of a baseline. Both apply only where the
 * controls tell calm samples from others. */
enum { SETTLING_SAMPLES = 9, BASELINE_SAMPLES = 5 };

/* On a busy host, half of a case's samples may always be far slower than its fastest. */
static bool is_beyond_any_spell(const struct suite *suite, const struct comparison *row,
                                const struct bench_case *item)
{
    sample_figure *figure = metrics[row->kind].figure;
    double then =
        calm_level_of(suite->baseline, result_case(suite->baseline, row->id), figure).median;
    double now = calm_level_of(&suite->result, item, figure).median;
    return row->ratio >= BEYOND_ANY_SPELL && !(now - then < log(BEYOND_ANY_SPELL));
}

/* Further samples lower the fastest one, and may meet a calmer moment. So they can clear a case,
 * but can convict only one that the allowance for neighbours has spared. If that looks far slower,
 * it waits for the neighbour to leave. Clearing alone is not worth a costly sample. */
static bool is_settled_by_calm_samples(const struct suite *suite, const struct comparison *row,
                                       const struct bench_case *item)
{
    double threshold = suite->request->threshold;
    bool has_enough = item->samples.count >= SETTLING_SAMPLES;
    if (!metric_looks_slower(row->kind, ratio_in_row(row), threshold))
        return true;
    if (row->verdict == COMPARISON_SLOWER)
        return has_enough;
    if (!row->may_be_slower_if_calm && !is_beyond_any_spell(suite, row, item))
        return has_enough || thrift_is_costly(item);
    return has_enough && !metric_looks_slower(row->kind, ratio_in_row(row), 3 * threshold);
}

/* A case that was once as fast as its baseline can be slower only in some of its processes. Noise
 * looks just like that, so only a large slowdown of that kind is worth more time. */
static bool was_once_as_fast(const struct suite *suite, const struct comparison *row,
                             const struct bench_case *item)
{
    const struct bench_case *before = result_case(suite->baseline, row->id);
    return row->verdict != COMPARISON_SLOWER && !is_beyond_any_spell(suite, row, item) &&
           thrift_was_as_fast(suite, before, item, metrics[row->kind].figure);
}

static bool is_doubtful(const struct experiment *experiment, const struct comparison *row,
                        const struct bench_case *item)
{
    const struct passes *passes = experiment->rule.context;
    bool has_time = experiment->seconds < experiment->rule.seconds;
    if (row->verdict == COMPARISON_SLOWER && experiment->round < CONFIRMING_PASSES)
        return true;
    if (!isnan(row->bound) && (was_once_as_fast(passes->suite, row, item) ||
                               is_settled_by_calm_samples(passes->suite, row, item)))
        return false;
    if (row->verdict == COMPARISON_SLOWER)
        return row->ratio_low < BEYOND_ANY_SPELL && has_time;
    return row->verdict == COMPARISON_INCONCLUSIVE && has_time;
}

/* Every later check rests on the baseline, so it waits for undisturbed samples. A quick one takes a
 * costly sample only while its two fastest disagree. */
static bool has_enough_calm_samples(const struct suite *suite, const struct bench_case *item)
{
    const double within = 0.05;
    struct calm_level level = calm_level_of(&suite->result, item, sample_time);
    bool is_steady = level.second < level.fastest + within;
    bool has_enough = item->samples.count >= BASELINE_SAMPLES;
    if (suite->request->quick && thrift_is_costly(item))
        return is_steady || has_enough;
    return has_enough && is_steady &&
           level.control < calm_control_of_run(&suite->result) + 2 * within;
}

static bool is_in_doubt(const struct experiment *experiment, const struct entry *entry)
{
    const struct passes *passes = experiment->rule.context;
    const struct bench_case *item = entry->arms[0].item;
    bool is_for_gpu_work = (size_t)(entry - experiment->entries.items) < passes->gpu_entries;
    if (item->status.outcome != OUTCOME_OK || item->samples.count >= MOST_SAMPLES)
        return false;
    if (!passes->suite->baseline)
        return experiment->seconds < experiment->rule.seconds &&
               (is_for_gpu_work || !has_enough_calm_samples(passes->suite, item));
    LIST_EACH (row, &passes->rows)
        if (metrics[row->kind].is_duration && (row->kind == OF_GPU_WORK) == is_for_gpu_work &&
            text_equal(row->id_after, item->id) && is_doubtful(experiment, row, item))
            return true;
    return false;
}

/* Only the rows' numbers and the ids of their cases are read afterwards. */
static void compare_again(void *context, struct error *error)
{
    struct passes *passes = context;
    struct text_scope scope = text_scope_open();
    free(passes->rows.items);
    passes->rows = standing_rows(passes->suite, passes->suite->baseline, error);
    text_scope_close(scope);
}

static bool make_passes(struct suite *suite, double seconds, const char *purpose,
                        struct error *error)
{
    struct passes passes = {.suite = suite};
    struct experiment experiment = {.rule = {.wants_sample = is_in_doubt,
                                             .before_round = suite->baseline ? compare_again : NULL,
                                             .seconds = seconds,
                                             .context = &passes},
                                    .observer = bench_observer(suite)};
    for (int i = 0; i < GPU_WORK_TURNS; i++)
        LIST_EACH (item, &suite->result.cases)
            if (compare_is_gpu_work(&suite->result, &item->spec))
                experiment_add(&experiment, bench_arm(suite, item), error);
    passes.gpu_entries = experiment.entries.count;
    LIST_EACH (item, &suite->result.cases)
        experiment_add(&experiment, bench_arm(suite, item), error);
    progress_begin(&suite->progress, "check", 0, 0);
    progress_step(&suite->progress, purpose, 1);
    bool ok = experiment_run(&experiment, error);
    progress_end(&suite->progress);
    experiment_free(&experiment);
    free(passes.rows.items);
    return ok && suite_time_controls(suite, error) && bench_explain_failures(suite, error);
}

/* The libraries have only a minute at first, and a first build of kernels can take longer. Left
 * untried, such a case could hide the very fault that the check is for. */
static bool try_what_was_put_off(struct suite *suite, struct error *error)
{
    struct experiment experiment = {.rule = stop_after_rounds(1 + CONFIRMING_PASSES),
                                    .observer = bench_observer(suite)};
    LIST_EACH (item, &suite->result.cases)
        if (item->status.is_put_off && experiment_add(&experiment, bench_arm(suite, item), error))
            item->status = status_pending();
    size_t steps = experiment.entries.count * experiment.rule.most_rounds;
    progress_begin(&suite->progress, "check", steps, 0);
    bool ok = experiment_run(&experiment, error);
    progress_end(&suite->progress);
    experiment_free(&experiment);
    coverage_update(&suite->result);
    return ok;
}

bool recheck_learn_variation(struct suite *suite, double duration_s, struct error *error)
{
    return try_what_was_put_off(suite, error) &&
           make_passes(suite, duration_s, "learning how much the times vary", error);
}

static bool profile_slower_cases(struct suite *suite, struct error *error)
{
    comparison_list rows = standing_rows(suite, suite->baseline, error);
    LIST_EACH (item, &suite->result.cases) {
        bool is_slower = false;
        LIST_EACH (row, &rows)
            is_slower |= row->verdict == COMPARISON_SLOWER && text_equal(row->id_after, item->id);
        if (is_slower && !bench_profile_slower_case(suite, item, error))
            break;
    }
    free(rows.items);
    return error->kind == ERROR_NONE;
}

/* A case may also fail for the first time in the further passes. */
bool recheck_against_baseline(struct suite *suite, double duration_s, struct error *error)
{
    const struct result *baseline = suite->baseline;
    text_list confirmed = {0};
    bool ok = try_what_was_put_off(suite, error) &&
              confirm_failures(suite, baseline, &confirmed, error) &&
              confirm_peaks(suite, baseline, error) &&
              make_passes(suite, duration_s, "timing the doubtful cases again", error) &&
              confirm_failures(suite, baseline, &confirmed, error) &&
              profile_slower_cases(suite, error);
    free(confirmed.items);
    return ok;
}
