/* The sweep. Each sample is a fresh process, and the repeats go round-robin over all cases, so that
 * a slow spell of the machine is spread over them. */
#include "bench/commands/timing/stage.h"

#include "base/os/clock.h"
#include "base/text.h"
#include "bench/commands/advice/choices.h"
#include "bench/commands/advice/recommend.h"
#include "bench/commands/loading/failed_work.h"
#include "bench/commands/timing/controls.h"
#include "bench/commands/timing/failures.h"
#include "bench/commands/timing/sample.h"
#include "bench/commands/timing/thrift.h"
#include "bench/commands/timing/wait_policy.h"
#include "bench/commands/verify/stage.h"
#include "bench/experiment/stop_rules.h"
#include "bench/target/workloads/workload_plan.h"
#include "reports/analysis/checks.h"
#include "reports/analysis/explain.h"
#include "reports/analysis/findings.h"
#include "reports/analysis/gpu_load.h"
#include "reports/analysis/timings.h"
#include "reports/result/schema.h"

#include <math.h>
#include <stdlib.h>

/* A case that is guessed to take longer than `light_s` is left out of some rounds, and takes part
 * in at least one of `widest_spacing`. A long training averages the noise by itself. */
static const struct pace {
    size_t rounds;
    double light_s;
    size_t widest_spacing;
} usual_pace = {6, 1, 2}, quick_pace = {3, 1, 2}, pace_of_run = {4, 0.5, 4};

/* A long case takes about this on any GPU. Its times hardly vary, so it has every third round. That
 * gives the two processes whose models are held against each other. */
static const double LONG_WEIGHT = 3;
enum { LONG_SPACING = 3 };

/* A rough guess in seconds, from the case alone. */
static double weight_of(const struct suite *suite, const struct case_spec *spec)
{
    if (spec->is_long)
        return LONG_WEIGHT;
    double cells = workload_plan_of(spec->workload)->cells_touched(spec);
    if (result_is_gpu(&suite->result, spec->device))
        return 0.7 + cells / 3e10;
    return 0.02 + cells / (case_is_on_cpu(spec) ? 4e8 : 1.5e7) / spec->threads;
}

static struct pace pace_for(const struct suite *suite)
{
    const struct request *request = suite->request;
    if (request->repeats)
        return (struct pace){.rounds = request->repeats};
    if (request->quick)
        return quick_pace;
    return suite->result.kind == RESULT_RUN ? pace_of_run : usual_pace;
}

static size_t spacing_of(const struct suite *suite, struct pace pace, const struct case_spec *spec)
{
    if (!pace.widest_spacing)
        return 1;
    if (spec->is_long)
        return LONG_SPACING;
    return (size_t)fmin(ceil(weight_of(suite, spec) / pace.light_s), (double)pace.widest_spacing);
}

static bool wants_sample(const struct experiment *experiment, const struct entry *entry)
{
    return experiment->round < experiment->rule.most_rounds &&
           !thrift_has_enough(experiment->rule.context, entry->arms[0].item);
}

static bool sweep(struct suite *suite, struct error *error)
{
    struct pace pace = pace_for(suite);
    struct experiment experiment = {
        .rule = {.wants_sample = wants_sample, .most_rounds = pace.rounds, .context = suite},
        .observer = bench_observer(suite)};
    size_t steps = 0;
    double weight = 0;
    LIST_EACH (item, &suite->result.cases) {
        struct entry *entry = case_is_waiting(item)
                                  ? experiment_add(&experiment, bench_arm(suite, item), error)
                                  : NULL;
        if (!entry)
            continue;
        entry->spacing = spacing_of(suite, pace, &item->spec);
        entry->weight = weight_of(suite, &item->spec);
        size_t turns = CEIL_DIV(pace.rounds, entry->spacing);
        steps += turns;
        weight += entry->weight * (double)turns;
    }
    progress_begin(&suite->progress, "bench", steps, weight);
    bool ok = experiment_run(&experiment, error);
    progress_end(&suite->progress);
    experiment_free(&experiment);
    return ok && suite_time_controls(suite, error);
}

/* Where noise leaves the recommendation open, its two cases get more samples. That takes at most as
 * long again as the run so far. */
static bool settle_choice(struct suite *suite, struct error *error)
{
    enum { MORE_ROUNDS = 9 };
    if (suite->request->repeats || suite->request->quick)
        return true;
    struct pick pick = choices_pick(&suite->result, error);
    free(pick.choices.items);
    if (!pick_is_in_doubt(&pick))
        return error->kind == ERROR_NONE;
    struct experiment experiment = {
        .rule = stop_after_time(0, MORE_ROUNDS, clock_seconds() - suite->started_at),
        .observer = bench_observer(suite)};
    LIST_EACH (item, &suite->result.cases)
        if (item == pick.chosen || item == pick.rival)
            experiment_add(&experiment, bench_arm(suite, item), error);
    progress_begin(&suite->progress, "bench", 0, 0);
    progress_step(&suite->progress, "timing the closest choices again", 1);
    experiment_run(&experiment, error);
    progress_end(&suite->progress);
    experiment_free(&experiment);
    return error->kind == ERROR_NONE;
}

/* An outside library on a CPU shows us nothing that its samples do not. */
static bool deserves_profile(const struct result *result, const struct bench_case *item)
{
    return item == timings_main_case(result, &item->spec) &&
           !workload_of(&item->spec)->is_users_own &&
           (case_is_reference(&item->spec) || result_is_gpu(result, item->spec.device));
}

static bool take_profile(struct suite *suite, struct bench_case *item, struct error *error)
{
    const char *yardstick = workload_plan_of(item->spec.workload)->yardstick_section;
    if (yardstick)
        return suite_verify_section(suite, item->spec.device, yardstick, error);
    struct job job = site_job(&suite->site, JOB_PROFILE, &item->spec);
    struct job_result done;
    bool ok = site_run_job(&suite->site, &job, &done, error);
    if (ok && done.status.outcome == OUTCOME_OK) {
        item->profile = done.reply.profile;
        record_init(&profile_record, &done.reply.profile);
    }
    if (ok)
        find_failure(&suite->result, text_format("Profiling %s", case_title(&item->spec)),
                     case_runs_only_a_driver(&item->spec), &done.status, error);
    job_result_free(&done);
    return ok && suite_checkpoint(suite, error);
}

/* A check needs a profile only to say where a case got slower, and that is not known yet. */
static bool profile_main_cases(struct suite *suite, struct error *error)
{
    if (suite->baseline && !workload_plan_of(suite->request->workload)->yardstick_section)
        return true;
    size_t steps = 0;
    LIST_EACH (item, &suite->result.cases)
        steps += deserves_profile(&suite->result, item);
    progress_begin(&suite->progress, "profile", steps, (double)steps);
    bool ok = true;
    LIST_EACH (item, &suite->result.cases)
        if (ok && deserves_profile(&suite->result, item)) {
            progress_step_case(&suite->progress, &item->spec, 1);
            ok = take_profile(suite, item, error);
        }
    progress_end(&suite->progress);
    return ok;
}

bool bench_profile_slower_case(struct suite *suite, struct bench_case *item, struct error *error)
{
    if (item->is_extra || workload_plan_of(item->spec.workload)->yardstick_section ||
        !deserves_profile(&suite->result, item))
        return true;
    progress_begin(&suite->progress, "profile", 0, 0);
    progress_step_case(&suite->progress, &item->spec, 1);
    bool ok = take_profile(suite, item, error);
    progress_end(&suite->progress);
    explain_gpu_use(&suite->result, item, error);
    return ok;
}

/* A skipped case leaves the question open, unless the user never named what sets it apart from a
 * case that ran: a preset's size, a default device, or the way in which a library uses a GPU. */
static bool is_made_up_for(const struct suite *suite, const struct case_spec *skipped)
{
    const struct request *request = suite->request;
    LIST_EACH (other, &suite->result.cases) {
        const struct case_spec *spec = &other->spec;
        bool same_device = text_equal(spec->device, skipped->device) ||
                           (result_is_gpu(&suite->result, spec->device) &&
                            result_is_gpu(&suite->result, skipped->device));
        if (other->status.outcome == OUTCOME_OK && text_equal(spec->engine, skipped->engine) &&
            text_equal(spec->instruction_set, skipped->instruction_set) &&
            (same_device || !request->devices.count) &&
            (case_same_task(spec, skipped) || !request_is_custom(request)))
            return true;
    }
    return false;
}

bool bench_explain_failures(struct suite *suite, struct error *error)
{
    explain_libraries(suite, error);
    examine_failed_cases(suite, error);
    find_case_problems(&suite->result, error);
    find_thread_problems(&suite->result, error);
    return suite_checkpoint(suite, error);
}

bool stage_bench(struct suite *suite, struct error *error)
{
    bool recommends = suite->result.kind == RESULT_BENCH;
    if (!bench_plan(suite, false, error) || !sweep(suite, error) ||
        (recommends && !settle_choice(suite, error)) || !profile_main_cases(suite, error))
        return false;
    LIST_EACH (item, &suite->result.cases)
        suite->result.unanswered |=
            item->status.outcome == OUTCOME_SKIPPED && !is_made_up_for(suite, &item->spec);
    if (!bench_explain_failures(suite, error))
        return false;
    try_wait_policies(suite, error);
    find_gpu_load(&suite->result, error);
    if (workload_plan_of(suite->request->workload)->yardstick_section)
        judge_checks(&suite->result, error);
    explain_timings(&suite->result, error);
    if (recommends)
        recommend(&suite->result, error);
    return suite_checkpoint(suite, error);
}
