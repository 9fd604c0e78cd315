#include "bench/commands/timing/sample.h"

#include "bench/commands/plan/fit.h"
#include "bench/commands/plan/plan.h"
#include "reports/analysis/timings.h"
#include "reports/result/schema.h"

#include <stdlib.h>

enum { MOST_TRAININGS = 30 };

/* How long a process goes on training. On a GPU or in Python, starting it has taken as long
 * already. */
static const double USUAL_TRAININGS_S = 0.2, LONGER_TRAININGS_S = 0.4, QUICK_TRAININGS_S = 0.05;

bool bench_is_waiting(const struct bench_case *item)
{
    return item->status.outcome == OUTCOME_OK || item->status.is_pending;
}

struct bench_case *bench_add_case(struct result *result, const struct case_spec *spec,
                                  struct memory_room room, struct error *error)
{
    struct bench_case *item = record_add(&case_record, &result->cases, error);
    if (!item)
        return NULL;
    struct text_scope scope = text_scope_open();
    const char *objection = fit_objection(result, spec, room);
    item->id = case_id(spec);
    item->spec = *spec;
    item->status = objection ? status_skipped(objection) : status_pending();
    record_intern(&case_record, item);
    text_scope_close(scope);
    return item;
}

static void plan_backend(const struct suite *suite, const struct case_spec *backend, bool is_short,
                         spec_list *specs, struct error *error)
{
    const struct request *request = suite->request;
    const struct workload_plan *plan = workload_plan_of(request->workload);
    if (request_is_custom(request))
        plan_grid(suite, backend, request->quick ? plan->quick_defaults : (struct shape){0}, specs,
                  error);
    else if (is_short && plan->presets[PRESET_SHORT])
        plan_preset(suite, backend, PRESET_SHORT, specs, error);
    else
        plan_preset(suite, backend, request->quick ? PRESET_QUICK : PRESET_FULL, specs, error);
}

/* The CPU's cases come first, since the others are set against them. */
bool bench_plan(struct suite *suite, bool is_short, struct error *error)
{
    spec_list specs = {0};
    LIST_EACH (backend, &suite->backends)
        if (case_is_on_cpu(backend))
            plan_backend(suite, backend, is_short, &specs, error);
    LIST_EACH (backend, &suite->backends)
        if (!case_is_on_cpu(backend))
            plan_backend(suite, backend, is_short, &specs, error);
    struct memory_room room = memory_room("");
    for (size_t i = 0; i < specs.count && error->kind == ERROR_NONE; i++)
        bench_add_case(&suite->result, &specs.items[i], room, error);
    free(specs.items);
    return suite_checkpoint(suite, error);
}

static struct job job_for(const struct suite *suite, const struct case_spec *spec)
{
    const struct request *request = suite->request;
    struct job job = suite_job(suite, workload_plan_of(spec->workload)->sample_job, spec);
    job.sample.most_trainings = request->trainings ? request->trainings : MOST_TRAININGS;
    job.sample.duration_s =
        job.on_gpu || job_needs_python(&job) ? LONGER_TRAININGS_S : USUAL_TRAININGS_S;
    if (request->quick)
        job.sample.duration_s = QUICK_TRAININGS_S;
    return job;
}

/* The case changes only once its model has been checked, as it may be saved meanwhile. */
static bool accept_sample(struct suite *suite, expected_model_list *expected_models,
                          struct bench_case *item, const struct job_result *done,
                          struct error *error)
{
    const struct sample_reply *reply = &done->reply.timing;
    struct bench_case judged = *item;
    judged.status = done->status;
    if (reply->used.device)
        judged.used = reply->used;
    if (judged.status.outcome == OUTCOME_OK && case_fell_back(&item->spec, &reply->used))
        judged.status = status_skipped("the library trained on the CPU instead");
    bool has_hash = judged.status.outcome == OUTCOME_OK && reply->used.model_hash;
    if (has_hash && !model_check(suite, expected_models, &judged, error) &&
        judged.status.outcome == OUTCOME_OK)
        return false;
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
    }
    record_intern(&case_record, item);
    return error->kind == ERROR_NONE;
}

/* Nobody serves the reference's models, and an extra case only has to show that a library works. */
static bool times_prediction(const struct bench_case *item)
{
    if (item->is_extra || !workload_of(&item->spec)->trains_a_model)
        return false;
    const struct engine *engine = engine_for(&item->spec, &(struct error){0});
    return engine && engine->vocabulary;
}

bool bench_take_sample(struct suite *suite, expected_model_list *expected_models,
                       struct bench_case *item, struct error *error)
{
    struct text_scope scope = text_scope_open();
    struct job job = job_for(suite, &item->spec);
    job.sample.times_prediction = times_prediction(item);
    struct job_result done;
    bool ok = suite_run_job(suite, &job, &done, error) &&
              accept_sample(suite, expected_models, item, &done, error);
    job_result_free(&done);
    text_scope_close(scope);
    return ok && suite_checkpoint(suite, error);
}

enum outcome bench_try_case(struct suite *suite, const struct case_spec *spec,
                            const struct environment *environment, double *seconds,
                            struct error *error)
{
    struct text_scope scope = text_scope_open();
    struct job job = job_for(suite, spec);
    if (!seconds)
        job.sample.most_trainings = 1;
    struct bench_case item;
    record_init(&case_record, &item);
    item.spec = *spec;
    expected_model_list expected_models = {0};
    struct job_result done;
    bool ok = suite_run_job_in(suite, &job, environment, &done, error) &&
              accept_sample(suite, &expected_models, &item, &done, error);
    enum outcome outcome = ok ? item.status.outcome : OUTCOME_SKIPPED;
    if (seconds)
        *seconds = timings_median(&item);
    job_result_free(&done);
    free(expected_models.items);
    record_free(&case_record, &item);
    text_scope_close(scope);
    return outcome;
}
