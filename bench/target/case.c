#include "bench/target/case.h"

#include "base/os/clock.h"
#include "base/os/descriptor.h"
#include "base/os/self.h"
#include "bench/target/model_check.h"
#include "bench/target/workloads/fit.h"
#include "bench/target/workloads/workload_plan.h"
#include "reports/result/schema.h"
#include "reports/result/workload.h"

#include <stdlib.h>

enum { MOST_TRAININGS = 30 };

/* How long a process goes on training. On a GPU or in Python, starting it has taken as long
 * already. */
static const double USUAL_TRAININGS_S = 0.2, LONGER_TRAININGS_S = 0.4, QUICK_TRAININGS_S = 0.05;

bool case_is_waiting(const struct bench_case *item)
{
    return item->status.outcome == OUTCOME_OK || item->status.is_pending;
}

struct bench_case case_for_a_trial(const struct case_spec *spec)
{
    struct bench_case item;
    record_init(&case_record, &item);
    item.id = case_id(spec);
    item.spec = *spec;
    item.status = status_pending();
    record_intern(&case_record, &item);
    return item;
}

struct bench_case *case_add(struct result *result, const struct case_spec *spec,
                            struct memory_room room, struct error *error)
{
    struct bench_case *item = LIST_ADD(&result->cases, error);
    if (!item)
        return NULL;
    struct text_scope scope = text_scope_open();
    *item = case_for_a_trial(spec);
    const char *objection = fit_objection(result, spec, room);
    if (objection)
        item->status = status_skipped(objection);
    record_intern(&case_record, item);
    text_scope_close(scope);
    return item;
}

static struct job job_of(const struct arm *arm)
{
    const struct case_spec *spec = &arm->item->spec;
    struct job job = site_job(arm->site, workload_plan_of(spec->workload)->sample_job, spec);
    job.sample = arm->limits;
    return job;
}

static struct child_setup setup_of(const struct arm *arm)
{
    struct child_setup setup = site_setup(arm->site);
    if (arm->variables)
        setup.environment = arm->variables;
    return setup;
}

/* Other variables are those of a trial, whose answers are not the site's. */
static void begin_recording(struct arm *arm, struct child_setup *setup,
                            struct environment *variables, struct error *error)
{
    if (arm->variables || !arm->site->recorder.folder)
        return;
    environment_copy(variables, setup->environment, error);
    recorder_begin(&arm->site->recorder, variables, error);
    setup->environment = variables;
}

/* The case changes only once its model has been checked, as it may be saved meanwhile. */
static void accept_sample(struct arm *arm, const struct job_result *done, struct error *error)
{
    struct bench_case *item = arm->item;
    const struct sample_reply *reply = &done->reply.timing;
    struct bench_case judged = *item;
    judged.status = done->status;
    if (reply->used.device)
        judged.used = reply->used;
    judged.used.retried_failure = text_or(item->used.retried_failure, judged.used.retried_failure);
    if (judged.status.outcome == OUTCOME_OK && case_fell_back(&item->spec, &reply->used))
        judged.status = status_skipped("the library trained on the CPU instead");
    bool has_trained =
        judged.status.outcome == OUTCOME_OK || judged.status.outcome == OUTCOME_WRONG;
    bool has_hash = has_trained && reply->used.model_hash;
    if (has_hash && !model_check(arm->site, &judged, error) && judged.status.outcome == OUTCOME_OK)
        return;
    *item = judged;
    if (item->status.outcome == OUTCOME_WRONG) {
        item->samples.count = 0;
        item->loss = NAN;
    }
    struct sample *sample =
        item->status.outcome == OUTCOME_OK ? LIST_ADD(&item->samples, error) : NULL;
    if (sample) {
        *sample = reply->sample;
        item->loss = reply->loss;
        if (item->samples.count > SAMPLES_WITH_PREDICTIONS)
            sample->predictions = NULL;
    }
    record_intern(&case_record, item);
}

/* Gives the file in which the worker says when to sample it, or NO_DESCRIPTOR. */
static int begin_profile(const struct site *site, struct job *job, struct child_setup *setup,
                         struct error *error)
{
    if (site->profiling.use == PROFILING_OFF || job->kind == JOB_BFGS)
        return NO_DESCRIPTOR;
    int gate = descriptor_open_memory("a gate", "", 0, error);
    job->gate_path = gate == NO_DESCRIPTOR ? NULL : descriptor_path(gate);
    job->sampled_part = site->profiling.part;
    setup->is_traced = true;
    setup->sampling = profiling_job(site->profiling.use);
    return gate;
}

static void sample_case(struct arm *arm, struct error *error)
{
    struct job job = job_of(arm);
    struct child_setup setup = setup_of(arm);
    struct environment variables = {0};
    begin_recording(arm, &setup, &variables, error);
    int gate = begin_profile(arm->site, &job, &setup, error);
    struct job_result done;
    bool ok = site_run_job_with(arm->site, &job, &setup, &done, error);
    if (ok && gate != NO_DESCRIPTOR && done.status.outcome == OUTCOME_OK)
        profile_keep(arm->site->result, &done.reply.sampled, arm->item->id,
                     arm->site->profiling.metric, error);
    descriptor_close(&gate);
    recorder_end(arm->site, ok && done.status.outcome == OUTCOME_OK, error);
    if (ok)
        accept_sample(arm, &done, error);
    job_result_free(&done);
    environment_free(&variables);
}

/* The state of an engine's arm is its head start, if it has one. */
static void sample_engine(struct arm *arm, struct error *error)
{
    struct job_result done;
    if (!arm->state || !head_start_run(arm->state, arm->site, &arm->item->spec, &done, error)) {
        sample_case(arm, error);
        return;
    }
    if (error->kind == ERROR_NONE)
        accept_sample(arm, &done, error);
    job_result_free(&done);
}

void case_start_ahead(struct arm *arm, struct head_start *head_start, size_t samples,
                      struct error *error)
{
    arm->state = head_start;
    for (size_t i = 0; i < samples && error->kind == ERROR_NONE; i++)
        head_start_add(head_start, arm->site, job_of(arm), error);
}

static void launch_function(struct arm *arm, struct error *error)
{
    struct resident *resident = arm->state = allocate(1, sizeof *resident, error);
    if (!resident)
        return;
    struct child_setup setup = setup_of(arm);
    struct environment recording = {0};
    begin_recording(arm, &setup, &recording, error);
    site_start_resident(arm->site, job_of(arm), setup, resident, error);
    environment_free(&recording);
}

static void settle_function(struct arm *arm)
{
    resident_await(arm->state);
}

static struct readiness start_function(struct arm *arm)
{
    struct resident *resident = arm->state;
    bool is_alive = resident_take_turn(resident, arm->limits.duration_s);
    const struct turn_report *first = &resident->child.inbox.turn;
    return (struct readiness){.is_alive = is_alive,
                              .needs_no_turn = first->seconds >= LONG_CALL_S,
                              .takes_no_turn = first->is_last,
                              .fills_the_room = first->peak_bytes > memory_room("").bytes};
}

static struct turn call_function(struct arm *arm, double seconds)
{
    struct resident *resident = arm->state;
    if (!resident_take_turn(resident, seconds))
        return (struct turn){0};
    const struct turn_report *report = &resident->child.inbox.turn;
    return (struct turn){
        .calls = report->calls, .seconds = report->seconds, .untimed_s = report->untimed_s};
}

/* A failure stands even after a pause, since what stalls the whole machine would do so again. */
static void finish_function(struct arm *arm, struct error *error)
{
    struct resident *resident = arm->state;
    if (!resident)
        return;
    struct job_result done;
    bool ok = resident_end(resident, &done, error);
    recorder_end(arm->site, ok && done.status.outcome == OUTCOME_OK, error);
    if (site_take_python_facts(arm->site, &arm->item->spec, &done, error) && ok &&
        (!resident->was_paused || done.status.outcome != OUTCOME_OK))
        accept_sample(arm, &done, error);
    job_result_free(&done);
    free(resident);
    arm->state = NULL;
}

static const struct target engine_target = {
    .clock = clock_seconds, .flip_coin = self_flip_coin, .sample = sample_engine};

static const struct target function_target = {.clock = clock_seconds,
                                              .flip_coin = self_flip_coin,
                                              .sample = sample_case,
                                              .launch = launch_function,
                                              .settle = settle_function,
                                              .start = start_function,
                                              .take_turn = call_function,
                                              .finish = finish_function};

/* Nobody serves the reference's models, and an extra case only has to show that a library works. */
static bool times_prediction(const struct bench_case *item)
{
    if (item->is_extra || !workload_of(&item->spec)->trains_a_model)
        return false;
    const struct engine *engine = engine_for(&item->spec, &(struct error){0});
    return engine && engine->vocabulary;
}

struct arm case_arm(struct site *site, struct bench_case *item, size_t most_trainings,
                    bool is_quick)
{
    bool is_function = item->spec.workload == WORKLOAD_CALL;
    struct arm arm = {
        .target = is_function ? &function_target : &engine_target, .site = site, .item = item};
    struct job job = job_of(&arm);
    arm.limits.duration_s =
        job.on_gpu || job_needs_python(&job) ? LONGER_TRAININGS_S : USUAL_TRAININGS_S;
    if (is_quick)
        arm.limits.duration_s = QUICK_TRAININGS_S;
    arm.limits.most_trainings = most_trainings;
    if (!most_trainings)
        arm.limits.most_trainings = is_function ? MOST_BATCHES : MOST_TRAININGS;
    arm.limits.times_prediction = times_prediction(item);
    return arm;
}
