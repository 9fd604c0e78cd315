#include "bench/target/model_check.h"

#include "base/intern.h"
#include "base/units.h"
#include "bench/target/workloads/fit.h"
#include "bench/target/workloads/workload_plan.h"

static unsigned other_thread_count(const struct site *site, const struct case_spec *spec)
{
    unsigned usable = site_usable_cpus(site);
    if (!case_is_on_cpu(spec) || spec->threads != usable)
        return usable;
    return usable > 1 ? usable - 1 : 2;
}

static bool train_portably(struct site *site, struct expected_model *expected, struct error *error)
{
    struct case_spec spec = expected->task;
    spec.threads = other_thread_count(site, &spec);
    spec.device = CPU_DEVICE;
    spec.instruction_set = "portable";
    if (spec.is_long)
        spec.training.trees = case_opening_rounds(&spec);
    struct memory_room room = memory_room("");
    if (fit_objection(site->result, &spec, room))
        spec.threads = 1; /* each thread takes some memory */
    if (fit_objection(site->result, &spec, room))
        return true;
    struct job job = site_job(site, JOB_TRAIN, &spec);
    struct job_result done;
    bool ok = site_run_job(site, &job, &done, error);
    if (ok && done.status.outcome == OUTCOME_OK)
        expected->hash = done.reply.timing.used.model_hash;
    job_result_free(&done);
    return ok;
}

static struct expected_model *find_expected(struct site *site, const struct case_spec *spec,
                                            struct error *error)
{
    LIST_EACH (expected, &site->expected_models)
        if (case_same_task(&expected->task, spec) && expected->task.is_long == spec->is_long)
            return expected;
    struct expected_model *expected = LIST_ADD(&site->expected_models, error);
    if (!expected)
        return NULL;
    const char *hash = spec->is_long ? NULL : preset_model_hash(spec);
    *expected =
        (struct expected_model){.task = *spec, .hash = hash, .is_from_preset = hash != NULL};
    return hash || train_portably(site, expected, error) ? expected : NULL;
}

/* Each says how the case's model differs from the expected one, or gives NULL. */
static const char *check_whole(const struct bench_case *item, const struct expected_model *expected)
{
    if (text_equal(expected->hash, item->used.model_hash))
        return NULL;
    const char *witness =
        expected->is_from_preset ? "every correct machine gives" : "the CPU's portable loops give";
    return text_format("its model hash is %s, and %s %s", item->used.model_hash, witness,
                       expected->hash);
}

static const char *check_long(const struct bench_case *item, struct expected_model *expected)
{
    if (!text_equal(expected->hash, item->used.opening_hash))
        return text_format("after %s its model hash is %s, and the CPU's portable loops give %s",
                           show_plural(case_opening_rounds(&item->spec), "round"),
                           text_or(item->used.opening_hash, "unknown"), expected->hash);
    if (!expected->first_whole_hash)
        expected->first_whole_hash = intern(item->used.model_hash);
    if (text_equal(expected->first_whole_hash, item->used.model_hash))
        return NULL;
    return text_format("two processes gave the model hashes %s and %s", expected->first_whole_hash,
                       item->used.model_hash);
}

/* Runs a device's first wrong case again launch by launch, to name the tree and the kernel. */
static bool audit(struct site *site, struct bench_case *wrong, struct error *error)
{
    if (case_is_on_cpu(&wrong->spec))
        return true;
    LIST_EACH (other, &site->result->cases)
        if (other->status.outcome == OUTCOME_WRONG && case_same_backend(&other->spec, &wrong->spec))
            return true;
    struct job job = site_job(site, JOB_AUDIT, &wrong->spec);
    struct job_result done;
    bool ok = site_run_job(site, &job, &done, error);
    LIST_EACH (check, &done.reply.checks) {
        const char *found = check->status.reason;
        if (!found)
            found =
                text_format("but %s, so the fault comes and goes, or lies in queueing or read-back",
                            check->detail);
        wrong->status.reason = text_join(wrong->status.reason, "; ", found);
    }
    job_result_free(&done);
    return ok;
}

bool model_check(struct site *site, struct bench_case *item, struct error *error)
{
    if (item->status.outcome == OUTCOME_WRONG)
        return audit(site, item, error);
    struct expected_model *expected = find_expected(site, &item->spec, error);
    if (!expected)
        return false;
    if (!expected->hash) {
        item->status = status_skipped("the CPU could not run it, so its model cannot be checked");
        return true;
    }
    const char *reason =
        item->spec.is_long ? check_long(item, expected) : check_whole(item, expected);
    if (!reason)
        return true;
    item->status = (struct status){.outcome = OUTCOME_WRONG, .reason = reason};
    return audit(site, item, error);
}
