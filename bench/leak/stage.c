/* The leak check's supervisor: one looping worker for each engine and device. */
#include "bench/run/plan.h"
#include "probes/counters/process.h"
#include "reports/analysis/findings.h"
#include "reports/result/schema.h"
#include "reports/result/text.h"

#include <stdlib.h>
#include <string.h>

/* Small, so that many cycles fit in a short time: what leaks is lost per training, not per row. */
static const struct shape LEAK_SHAPE = {1000, 10, 10, 4, MAX_BINS};

enum { VALGRIND_SLOWDOWN = 50 };

/* glibc's thread cache counts freed blocks as used, which looks like slow growth. */
static const char *exact_heap_setting(void)
{
    return text_format("GLIBC_TUNABLES=%s",
                       text_join(getenv("GLIBC_TUNABLES"), ":", "glibc.malloc.tcache_count=0"));
}

/* Valgrind follows children only when told to. If it does, a second one must not be started. */
static bool needs_valgrind_wrapper(const struct suite *suite)
{
    bool workers_have_it =
        text_equal(fact_text(&suite->result.environment, "workers.under_valgrind"), "yes");
    return (suite->request->valgrind || process_is_under_valgrind()) && !workers_have_it;
}

static bool run_loop(struct suite *suite, struct leak *leak, struct error *error)
{
    static const char *const valgrind[] = {"valgrind", "--quiet", "--undef-value-errors=no", NULL};
    const char *const environment[] = {exact_heap_setting(), NULL};
    struct supervision supervision = {.environment = environment};
    if (needs_valgrind_wrapper(suite)) {
        supervision.wrapper = valgrind;
        supervision.timeout_s = VALGRIND_SLOWDOWN * suite->request->timeout_s;
    }
    struct job job = suite_job(suite, JOB_LEAK, &leak->spec);
    job.cycles = suite->request->cycles;
    struct report report;
    bool ok = suite_run_job(suite, &job, &supervision, &report, error);
    struct leak *reply = report.reply.leaks.items;
    if (ok && reply) {
        reply->id = leak->id;
        reply->spec = leak->spec;
        *leak = *reply;
        memset(&reply->resources, 0, sizeof reply->resources);
    }
    if (ok)
        leak->status = report.status;
    result_free(&report.reply);
    return ok;
}

static bool check(struct suite *suite, const struct case_spec *spec, struct error *error)
{
    struct leak *leak = record_add(&leak_record, &suite->result.leaks, error);
    if (!leak)
        return false;
    const char *misfit = plan_misfit(&suite->result, spec);
    leak->id = case_id(spec);
    leak->spec = *spec;
    leak->verdict = GROWTH_INCONCLUSIVE;
    leak->status = (struct status){.outcome = OUTCOME_SKIPPED,
                                   .reason = text_or(misfit, "the run ended first")};
    progress_step(&suite->progress, text_format("%s: %s", case_runner(spec), case_shape(spec)), 1);
    if (!misfit && !run_loop(suite, leak, error))
        return false;
    find_leak_problems(&suite->result, leak, error);
    return suite_checkpoint(suite, error);
}

/* As part of `run`, the shape flags and the user's table are the benchmark's alone. */
static void plan_checks(const struct suite *suite, spec_list *specs, struct error *error)
{
    const struct request *asked = suite->request;
    struct request plain = {.seed = asked->seed,
                            .rate = asked->rate,
                            .l2 = asked->l2,
                            .min_child_weight = asked->min_child_weight,
                            .constant_labels = asked->constant_labels};
    struct suite planner = *suite;
    if (suite->result.cases.count > 0) {
        planner.request = &plain;
        planner.result.data = (struct data_summary){0};
    }
    LIST_EACH (runner, &suite->runners)
        plan_grid(&planner, runner, LEAK_SHAPE, specs, error);
}

static bool is_answered(const struct result *result, const struct leak *open)
{
    if (open->status.outcome != OUTCOME_SKIPPED)
        return open->verdict != GROWTH_INCONCLUSIVE;
    /* A library that was not built for one way of using a GPU may have been checked in the other.
     */
    LIST_EACH (other, &result->leaks)
        if (other->status.outcome == OUTCOME_OK &&
            text_equal(other->spec.engine, open->spec.engine) &&
            result_is_gpu(result, other->spec.device) && result_is_gpu(result, open->spec.device))
            return true;
    return false;
}

bool stage_leak(struct suite *suite, struct error *error)
{
    spec_list specs = {0};
    plan_checks(suite, &specs, error);
    progress_begin(&suite->progress, "leak", specs.count, (double)specs.count);
    bool ok = suite_checkpoint(suite, error);
    LIST_EACH (spec, &specs)
        ok = ok && check(suite, spec, error);
    progress_end(&suite->progress);
    free(specs.items);
    LIST_EACH (leak, &suite->result.leaks)
        suite->result.unanswered |= !is_answered(&suite->result, leak);
    return ok;
}
