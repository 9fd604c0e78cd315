#include "bench/leak/check.h"

#include "base/os/clock.h"
#include "base/os/embed.h"
#include "base/text.h"
#include "bench/leak/history.h"
#include "bench/leak/routine.h"
#include "bench/leak/stacks.h"
#include "bench/run/plan.h"
#include "bench/run/scratch.h"
#include "probes/counters/process.h"
#include "reports/analysis/leaks.h"
#include "reports/result/schema.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>

EMBED_TEXT(valgrind_suppressions, "bench/leak/valgrind.supp");

enum { VALGRIND_SLOWDOWN = 50, LEAST_CONTROL_CYCLES = 8 };

/* The main loop's patience and its grace, the most for any other loop, and the whole check's. */
static const struct budget {
    double main_s, grace_s, other_s, whole_s;
} USUAL_BUDGET = {9, 17, 5, 27}, QUICK_BUDGET = {2.5, 5, 0, 0};

struct checker {
    struct suite *suite;
    struct leak *leak;
    struct budget budget;
    double deadline;
};

/* Valgrind follows children only when told to. If it does, a second one must not be started. */
static bool workers_have_valgrind(const struct suite *suite)
{
    return text_equal(fact_text(&suite->result.environment, "workers.under_valgrind"), "yes");
}

static struct job job_for(const struct checker *checker, const struct routine *routine)
{
    struct case_spec spec = checker->leak->spec;
    spec.constant_labels = routine_has_constant_labels(routine->name, &spec);
    spec.device = routine->kind == LOOP_ON_CPU ? CPU_DEVICE : spec.device;
    struct job job = suite_job(checker->suite, JOB_LEAK, &spec);
    job.subject = routine->name;
    return job;
}

static struct loop *add_loop(struct leak *leak, const char *name, enum loop_kind kind,
                             struct error *error)
{
    struct loop *loop = record_add(&loop_record, &leak->loops, error);
    if (loop)
        *loop = (struct loop){name,
                              kind,
                              {.outcome = OUTCOME_SKIPPED, .reason = "no time was left"},
                              GROWTH_INCONCLUSIVE,
                              .startup_s = NAN,
                              .cycle_s = NAN};
    return loop;
}

static bool run_job(struct checker *checker, const struct job *job, struct supervision supervision,
                    struct loop *loop, struct error *error)
{
    struct report report;
    bool ok = suite_run_job(checker->suite, job, &supervision, &report, error);
    struct loop *reply = report.reply.leaks.count ? report.reply.leaks.items[0].loops.items : NULL;
    if (ok && reply) {
        reply->name = loop->name;
        reply->kind = loop->kind;
        *loop = *reply;
        memset(&reply->resources, 0, sizeof reply->resources);
    }
    loop->status = ok ? report.status : loop->status;
    if (loop == checker->leak->loops.items)
        checker->leak->status = loop->status;
    result_free(&report.reply);
    leak_conclude(checker->leak);
    return ok && suite_checkpoint(checker->suite, error);
}

/* glibc's thread cache counts freed blocks as used, which looks like slow growth. */
static bool run_natively(struct checker *checker, const struct job *job, struct loop *loop,
                         struct error *error)
{
    const char *ledger = ledger_path(error);
    if (!ledger)
        return false;
    const char *environment[4] = {
        text_format("GLIBC_TUNABLES=%s",
                    text_join(getenv("GLIBC_TUNABLES"), ":", "glibc.malloc.tcache_count=0"))};
    ledger_settings(ledger, !ledger_takes_own_calls(&job->spec, loop->kind), environment + 1);
    return run_job(checker, job, (struct supervision){.environment = environment}, loop, error);
}

static bool run_under_valgrind(struct checker *checker, struct error *error)
{
    const struct request *request = checker->suite->request;
    struct leak *leak = checker->leak;
    struct job job = job_for(checker, routine_find(leak->loop, error));
    job.cycles = LEAST_CYCLES;
    const char *rules = scratch_memory_file("suppressions", valgrind_suppressions,
                                            strlen(valgrind_suppressions), error);
    const char *log = rules ? scratch_memory_file("valgrind-log", "", 0, error) : NULL;
    struct loop *loop = log ? add_loop(leak, "valgrind", LOOP_MEMCHECK, error) : NULL;
    if (!loop)
        return false;
    const char *const valgrind[] = {"valgrind",
                                    "--quiet",
                                    "--undef-value-errors=no",
                                    "--vgdb=no",
                                    "--num-callers=24",
                                    "--child-silent-after-fork=yes",
                                    text_format("--suppressions=%s", rules),
                                    text_format("--log-file=%s", log),
                                    NULL};
    struct supervision supervision = {VALGRIND_SLOWDOWN * request->timeout_s, .wrapper = valgrind};
    struct error cause = {0};
    FILE *file = run_job(checker, &job, supervision, loop, &cause) ? fopen(log, "re") : NULL;
    if (cause.kind == ERROR_UNAVAILABLE && !supervisor_stop_signal())
        loop->status.reason = text_copy(cause.message); /* the verdict stands without Valgrind */
    else if (cause.kind != ERROR_NONE)
        error_set(error, cause.kind, "%s", cause.message);
    if (file) {
        stacks_read(file, leak, error);
        fclose(file);
    }
    return error->kind == ERROR_NONE;
}

static bool run_as_asked(struct checker *checker, const struct routine *routine,
                         struct error *error)
{
    const struct request *request = checker->suite->request;
    struct job job = job_for(checker, routine);
    job.cycles = request->cycles;
    job.duration_s = request->duration_s;
    job.patience_s = checker->budget.main_s;
    job.grace_s = checker->budget.grace_s;
    struct loop *loop = add_loop(checker->leak, routine->name, routine->kind, error);
    if (loop && routine->kind == LOOP_DRIVER &&
        !result_device(&checker->suite->result, job.spec.device)) {
        loop->status.reason = checker->leak->status.reason = "that loop is for OpenCL devices";
        return true;
    }
    return loop && run_natively(checker, &job, loop, error);
}

/* The parts of a training cannot leak unless the whole does. */
static bool is_useful(const struct checker *checker, const struct routine *routine)
{
    const struct leak *leak = checker->leak;
    const struct loop *deciding = leak_loop(leak, leak->loop);
    bool engine_leaks = leak->verdict == GROWTH_LEAK && deciding->kind == LOOP_ENGINE;
    if (routine->kind == LOOP_DRIVER)
        return result_device(&checker->suite->result, leak->spec.device) != NULL;
    if (routine->kind == LOOP_ON_CPU)
        return engine_leaks && !case_is_on_cpu(&leak->spec);
    return routine->kind == LOOP_ENGINE || (engine_leaks && deciding == leak->loops.items);
}

/* A trainer may refuse a table of one class, and the user did not ask for one. */
static void excuse_one_class(const struct checker *checker, const struct job *job,
                             struct loop *loop)
{
    if (loop->status.outcome == OUTCOME_ERROR && job->spec.constant_labels &&
        !checker->leak->spec.constant_labels && job->spec.training.objective == OBJECTIVE_BINARY &&
        !case_is_reference(&job->spec)) {
        loop->status.outcome = OUTCOME_SKIPPED;
        loop->status.reason = text_format("it refuses one class; try --objective regression (%s)",
                                          text_or(loop->status.reason, ""));
    }
}

/* Most loops end early, so each may take twice its share of the time that is left. */
static bool run_in_spare_time(struct checker *checker, const struct routine *routine,
                              struct error *error)
{
    double waiting = 0;
    for (const struct routine *next = routine; next->name; next++)
        waiting += is_useful(checker, next);
    const struct loop main = checker->leak->loops.items[0];
    double least_s = routine->kind == LOOP_DRIVER || routine->kind == LOOP_ON_CPU
                         ? 0.5
                         : main.startup_s + LEAST_CONTROL_CYCLES * main.cycle_s;
    double left_s = checker->deadline - clock_seconds();
    struct job job = job_for(checker, routine);
    job.patience_s = fmin(checker->budget.other_s, left_s * fmin(2 / waiting, 1));
    job.grace_s = fmin(fmax(2 * job.patience_s, least_s), left_s);
    if (routine->kind == LOOP_ON_CPU) {
        job.subject = checker->leak->loop;
        job.spec.constant_labels = routine_has_constant_labels(job.subject, &job.spec);
    }
    struct loop *loop = add_loop(checker->leak, routine->name, routine->kind, error);
    if (!loop || (left_s >= least_s && !run_natively(checker, &job, loop, error)))
        return false;
    excuse_one_class(checker, &job, loop);
    return true;
}

static bool run_controls(struct checker *checker, struct error *error)
{
    const struct request *request = checker->suite->request;
    const struct loop *main = checker->leak->loops.items;
    if (request->cycles || request->duration_s > 0) { /* a soak test is worth as much again */
        double soak_s = main->cycle_s * (double)main->cycles;
        checker->deadline =
            clock_seconds() + fmin(fmax(USUAL_BUDGET.whole_s - USUAL_BUDGET.main_s, soak_s), 300);
    }
    for (const struct routine *routine = routines + 1; routine->name; routine++)
        if (is_useful(checker, routine) && !run_in_spare_time(checker, routine, error))
            return false;
    return true;
}

/* Only the main loop and what leaks keep their samples, and the others only what moved. */
static void prune(struct leak *leak)
{
    for (size_t i = 1; i < leak->loops.count; i++) {
        struct loop *loop = &leak->loops.items[i];
        size_t kept = 0;
        LIST_EACH (resource, &loop->resources) {
            if (resource->growth.verdict != GROWTH_LEAK) {
                free(resource->samples.items);
                resource->samples = (number_list){0};
            }
            if (kept == 0 || text_equal(resource->name, leak->resource) ||
                (!resource->unknown && resource->growth.verdict != GROWTH_CLEAN))
                loop->resources.items[kept++] = *resource;
        }
        loop->resources.count = kept;
    }
}

static bool run_loops(struct suite *suite, struct leak *leak, struct error *error)
{
    const struct request *request = suite->request;
    struct checker checker = {suite, leak, request->quick ? QUICK_BUDGET : USUAL_BUDGET, 0};
    checker.deadline = clock_seconds() + checker.budget.whole_s;
    bool ok = request->loops.count || run_as_asked(&checker, routines, error);
    LIST_EACH (name, &request->loops)
        ok = ok && run_as_asked(&checker, routine_find(*name, error), error);
    if (!ok || leak->status.outcome != OUTCOME_OK || workers_have_valgrind(suite))
        return ok;
    ok = request->loops.count || request->quick || run_controls(&checker, error);
    if (request->valgrind || process_is_under_valgrind())
        ok = ok && run_under_valgrind(&checker, error);
    prune(leak);
    return ok;
}

const struct leak *check_for_leaks(struct suite *suite, const struct case_spec *spec,
                                   struct error *error)
{
    struct leak *leak = record_add(&leak_record, &suite->result.leaks, error);
    if (!leak)
        return NULL;
    const char *misfit = plan_misfit(&suite->result, spec);
    leak->id = case_id(spec);
    leak->spec = *spec;
    leak->verdict = GROWTH_INCONCLUSIVE;
    leak->status =
        (struct status){.outcome = OUTCOME_SKIPPED, .reason = text_or(misfit, NOT_RUN_YET)};
    return misfit || run_loops(suite, leak, error) ? leak : NULL;
}
