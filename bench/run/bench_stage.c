/* The sweep. Each sample is a fresh process, and the repeats go round-robin over all cases, so that
 * a slow spell of the machine is spread over them. */
#include "bench/run/bench_stage.h"

#include "base/text.h"
#include "bench/run/plan.h"
#include "reports/analysis/checks.h"
#include "reports/analysis/explain.h"
#include "reports/analysis/findings.h"
#include "reports/analysis/timings.h"
#include "reports/result/schema.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>

enum { USUAL_ROUNDS = 6, QUICK_ROUNDS = 3, MOST_TRAININGS = 30 };

/* A case that is guessed to take longer than this is left out of every second round. */
static const double LIGHT_WEIGHT = 1;

/* How long a process goes on training. On a GPU, starting it has taken as long already. */
static const double USUAL_TRAININGS_S = 0.2, GPU_TRAININGS_S = 0.4, QUICK_TRAININGS_S = 0.05;

bool bench_is_waiting(const struct bench_case *item)
{
    return item->status.outcome == OUTCOME_OK || text_equal(item->status.reason, NOT_RUN_YET);
}

struct bench_case *bench_add_case(struct result *result, const struct case_spec *spec,
                                  struct error *error)
{
    struct bench_case *item = record_add(&case_record, &result->cases, error);
    if (!item)
        return NULL;
    item->id = case_id(spec);
    item->spec = *spec;
    item->status = (struct status){.outcome = OUTCOME_SKIPPED,
                                   .reason = text_or(plan_misfit(result, spec), NOT_RUN_YET)};
    return item;
}

/* The CPU's cases come first, so that they can vouch for the models of the others. */
bool bench_plan(struct suite *suite, bool with_preset, struct error *error)
{
    struct shape usual = {100000, 28, suite->request->quick ? 20 : 100, 6, MAX_BINS};
    spec_list specs = {0};
    for (int on_cpu = 1; on_cpu >= 0; on_cpu--)
        LIST_EACH (runner, &suite->runners) {
            if (case_is_on_cpu(runner) != on_cpu)
                continue;
            if (suite->request->workload == CHOOSE_BFGS)
                plan_bfgs(suite, runner, &specs, error);
            else if (plan_is_custom(suite->request))
                plan_grid(suite, runner, usual, &specs, error);
            else if (!with_preset)
                plan_grid(suite, runner,
                          plan_is_on_cpu_driver(suite, runner)
                              ? (struct shape){1000, 28, 10, 6, MAX_BINS}
                              : (struct shape){20000, 28, 20, 6, MAX_BINS},
                          &specs, error);
            else
                plan_preset(suite, runner, &specs, error);
        }
    LIST_EACH (spec, &specs)
        bench_add_case(&suite->result, spec, error);
    free(specs.items);
    return suite_checkpoint(suite, error);
}

/* A rough guess in seconds, from the case alone. */
static double weight_of(const struct suite *suite, const struct case_spec *spec)
{
    double cells =
        (double)(spec->rows + 5000) * (double)spec->columns * MAX_OF(spec->training.trees, 1);
    if (result_is_gpu(&suite->result, spec->device))
        return 0.7 + cells / 3e10;
    return 0.02 + cells / (case_is_on_cpu(spec) ? 4e8 : 1.5e7) / spec->threads;
}

static struct status judge_sample(const struct bench_case *item, const struct report *report)
{
    const struct bench_case *reply = report->reply.cases.items;
    if (report->status.outcome != OUTCOME_OK)
        return report->status;
    if (!reply || !reply->samples.count)
        return (struct status){.outcome = OUTCOME_ERROR, .reason = "the worker sent no sample"};
    if (case_fell_back(&item->spec, &reply->used))
        return (struct status){.outcome = OUTCOME_SKIPPED,
                               .reason = "the library trained on the CPU instead"};
    if (isnan(reply->loss) && !case_is_reference(&item->spec))
        return (struct status){.outcome = OUTCOME_WRONG,
                               .reason = "its predictions are not finite numbers"};
    return report->status;
}

bool bench_take_sample(struct suite *suite, ruling_list *rulings, struct bench_case *item,
                       struct error *error)
{
    bool is_bfgs = item->spec.workload == WORKLOAD_BFGS;
    struct job job = suite_job(suite, is_bfgs ? JOB_BFGS : JOB_TRAIN, &item->spec);
    job.cycles = suite->request->trainings ? suite->request->trainings : MOST_TRAININGS;
    job.duration_s = job.on_gpu ? GPU_TRAININGS_S : USUAL_TRAININGS_S;
    job.duration_s = suite->request->quick ? QUICK_TRAININGS_S : job.duration_s;
    struct report report;
    bool ok = suite_run_job(suite, &job, NULL, &report, error);
    const struct bench_case *reply = report.reply.cases.items;
    if (ok) {
        item->status = judge_sample(item, &report);
        if (reply && reply->used.device)
            item->used = reply->used;
        if (item->status.outcome == OUTCOME_OK && case_is_reference(&item->spec) && !is_bfgs)
            ok = referee_check(suite, rulings, item, error);
    }
    struct sample *sample =
        ok && reply && item->status.outcome == OUTCOME_OK ? LIST_ADD(&item->samples, error) : NULL;
    if (sample) {
        *sample = reply->samples.items[0];
        item->loss = reply->loss;
    }
    result_free(&report.reply);
    return ok && suite_checkpoint(suite, error);
}

static bool has_turn(const struct suite *suite, const struct bench_case *item, size_t round)
{
    return bench_is_waiting(item) && (suite->request->repeats || round % 2 == 0 ||
                                      weight_of(suite, &item->spec) <= LIGHT_WEIGHT);
}

static bool sweep(struct suite *suite, struct error *error)
{
    const struct request *request = suite->request;
    size_t usual_rounds = request->quick ? QUICK_ROUNDS : USUAL_ROUNDS;
    size_t rounds = request->repeats ? request->repeats : usual_rounds;
    size_t steps = 0;
    double weight = 0;
    for (size_t round = 0; round < rounds; round++)
        LIST_EACH (item, &suite->result.cases) {
            steps += has_turn(suite, item, round);
            weight += has_turn(suite, item, round) * weight_of(suite, &item->spec);
        }
    progress_begin(&suite->progress, "bench", steps, weight);
    ruling_list rulings = {0};
    bool ok = true;
    for (size_t round = 0; round < rounds; round++)
        LIST_EACH (item, &suite->result.cases)
            if (ok && has_turn(suite, item, round)) {
                progress_step(&suite->progress, case_title(&item->spec),
                              weight_of(suite, &item->spec));
                ok = suite_time_controls_if_due(suite, error) &&
                     bench_take_sample(suite, &rulings, item, error);
            }
    progress_end(&suite->progress);
    free(rulings.items);
    return ok && suite_time_controls(suite, error);
}

/* An outside library on a CPU shows us nothing that its samples do not. */
static bool deserves_profile(const struct result *result, const struct bench_case *item)
{
    return item == timings_main_case(result, &item->spec) &&
           (case_is_reference(&item->spec) || result_is_gpu(result, item->spec.device));
}

static bool take_profile(struct suite *suite, struct bench_case *item, struct error *error)
{
    if (item->spec.workload == WORKLOAD_BFGS) /* its yardstick is the memory */
        return suite_verify_section(suite, item->spec.device, "bandwidth", error);
    struct job job = suite_job(suite, JOB_PROFILE, &item->spec);
    struct report report;
    bool ok = suite_run_job(suite, &job, NULL, &report, error);
    struct bench_case *reply = report.reply.cases.items;
    if (ok && reply && report.status.outcome == OUTCOME_OK) {
        item->profile = reply->profile;
        memset(&reply->profile.phases, 0, sizeof reply->profile.phases);
    }
    if (ok)
        find_failure(&suite->result, text_format("Profiling %s", case_title(&item->spec)),
                     case_runs_only_a_driver(&item->spec), &report.status, error);
    result_free(&report.reply);
    return ok && suite_checkpoint(suite, error);
}

static bool profile_main_cases(struct suite *suite, struct error *error)
{
    size_t steps = 0;
    LIST_EACH (item, &suite->result.cases)
        steps += deserves_profile(&suite->result, item);
    progress_begin(&suite->progress, "profile", steps, (double)steps);
    bool ok = true;
    LIST_EACH (item, &suite->result.cases)
        if (ok && deserves_profile(&suite->result, item)) {
            progress_step(&suite->progress, case_title(&item->spec), 1);
            ok = take_profile(suite, item, error);
        }
    progress_end(&suite->progress);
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
            (case_same_task(spec, skipped) || !plan_is_custom(request)))
            return true;
    }
    return false;
}

bool stage_bench(struct suite *suite, struct error *error)
{
    if (!bench_plan(suite, true, error) || !sweep(suite, error) ||
        !profile_main_cases(suite, error))
        return false;
    LIST_EACH (item, &suite->result.cases)
        suite->result.unanswered |=
            item->status.outcome == OUTCOME_SKIPPED && !is_made_up_for(suite, &item->spec);
    find_case_problems(&suite->result, error);
    if (suite->request->workload == CHOOSE_BFGS)
        judge_checks(&suite->result, error);
    explain_timings(&suite->result, error);
    return suite_checkpoint(suite, error);
}
