#include "bench/run/referee.h"

#include "base/text.h"
#include "bench/run/plan.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>

/* An untimed run on the CPU. Leaves `hash` alone if that cannot be done. */
static bool run_control(struct suite *suite, const struct case_spec *task,
                        const char *instruction_set, unsigned threads, const char **hash,
                        struct error *error)
{
    struct case_spec control = *task;
    control.device = CPU_DEVICE;
    control.instruction_set = instruction_set;
    control.threads = threads;
    if (plan_misfit(&suite->result, &control))
        return true;
    struct job job = suite_job(suite, JOB_TRAIN, &control);
    struct report report;
    bool ok = suite_run_job(suite, &job, NULL, &report, error);
    if (ok && report.status.outcome == OUTCOME_OK && report.reply.cases.count)
        *hash = report.reply.cases.items[0].used.model_hash;
    result_free(&report.reply);
    return ok;
}

static struct ruling *ruling_for(struct suite *suite, ruling_list *rulings,
                                 const struct bench_case *newest, struct error *error)
{
    LIST_EACH (ruling, rulings)
        if (case_same_task(&ruling->task, &newest->spec))
            return ruling;
    struct ruling *ruling = LIST_ADD(rulings, error);
    if (!ruling)
        return NULL;
    ruling->task = newest->spec;
    if (case_is_on_cpu(&newest->spec))
        ruling->hash = newest->used.model_hash;
    else if (!run_control(suite, &ruling->task, NULL, suite_usable_cpus(suite), &ruling->hash,
                          error))
        return NULL;
    return ruling;
}

static void mark_wrong(struct bench_case *wrong, const char *expected)
{
    wrong->status = (struct status){
        .outcome = OUTCOME_WRONG,
        .reason = text_format("its model hash is %s, and the CPU's portable loops give %s",
                              wrong->used.model_hash, expected),
    };
    wrong->loss = NAN;
    free(wrong->samples.items);
    memset(&wrong->samples, 0, sizeof wrong->samples);
}

/* Reruns a device's first wrong case launch by launch, to name the tree and the kernel. */
static bool narrow(struct suite *suite, struct bench_case *wrong, struct error *error)
{
    LIST_EACH (other, &suite->result.cases)
        if (other != wrong && other->status.outcome == OUTCOME_WRONG &&
            case_same_runner(&other->spec, &wrong->spec))
            return true;
    struct job job = suite_job(suite, JOB_AUDIT, &wrong->spec);
    struct report report;
    bool ok = suite_run_job(suite, &job, NULL, &report, error);
    LIST_EACH (check, &report.reply.checks)
        wrong->status.reason = text_format(
            "%s; %s", wrong->status.reason,
            check->status.reason
                ? check->status.reason
                : text_format(
                      "but %s, so the fault comes and goes, or lies in queueing or read-back",
                      check->detail));
    result_free(&report.reply);
    return ok;
}

bool referee_check(struct suite *suite, ruling_list *rulings, struct bench_case *newest,
                   struct error *error)
{
    struct ruling *ruling = ruling_for(suite, rulings, newest, error);
    if (!ruling)
        return false;
    if (!ruling->hash) {
        newest->status =
            (struct status){.outcome = OUTCOME_SKIPPED,
                            .reason = "the CPU could not run it, so its model cannot be checked"};
        return true;
    }
    if (text_equal(ruling->hash, newest->used.model_hash))
        return true;
    /* Either side may be the wrong one, so the plainest path decides. */
    unsigned threads = case_is_on_cpu(&newest->spec) ? 1 : suite_usable_cpus(suite);
    if (!ruling->confirmed &&
        !run_control(suite, &ruling->task, "portable", threads, &ruling->hash, error))
        return false;
    ruling->confirmed = true;
    LIST_EACH (other, &suite->result.cases)
        if (other->status.outcome == OUTCOME_OK && other->used.model_hash &&
            case_same_task(&other->spec, &ruling->task) &&
            !text_equal(other->used.model_hash, ruling->hash))
            mark_wrong(other, ruling->hash);
    return newest->status.outcome != OUTCOME_WRONG || case_is_on_cpu(&newest->spec) ||
           narrow(suite, newest, error);
}
