#include "bench/commands/verify/stage.h"

#include "base/os/file.h"
#include "base/text.h"
#include "bench/commands/machine/stages.h"
#include "bench/commands/suite/suite.h"
#include "bench/commands/verify/burn_in.h"
#include "bench/commands/verify/failures.h"
#include "bench/commands/verify/limit_variables.h"
#include "kernels/verify/sections.h"
#include "reports/analysis/checks.h"

#include <math.h>

static void add_check(struct suite *suite, struct check check, struct error *error)
{
    struct check *added = LIST_ADD(&suite->result.checks, error);
    if (added)
        *added = check;
}

/* A GPU that other programs have filled is not known to be sound. */
static void report_skip(struct suite *suite, const char *device, const char *reason,
                        struct error *error)
{
    suite->result.unanswered = true;
    finding_add(&suite->result.findings,
                finding_make(FINDING_SKIPPED,
                             text_format("Checks of %s were skipped: %s.", device, reason), NULL),
                error);
}

/* What a worker finished before it failed is kept, and the failure is a check of its own. */
static bool run_section(struct suite *suite, const char *device, const char *name,
                        const struct environment *environment, const char *id_ending,
                        struct error *error)
{
    struct case_spec spec = {.device = device, .threads = site_usable_cpus(&suite->site)};
    struct job job = site_job(&suite->site, JOB_VERIFY, &spec);
    job.verify = (struct verify_job){.section = name, .quick = suite->request->quick};
    struct job_result done;
    bool ok = site_run_job_in(&suite->site, &job, environment, &done, error);
    LIST_EACH (check, &done.reply.checks) {
        check->id = text_format("%s%s", check->id, id_ending);
        check->section = name;
        add_check(suite, *check, error);
    }
    if (ok && job.on_gpu && done.status.outcome == OUTCOME_SKIPPED)
        report_skip(suite, device, done.status.reason, error);
    if (ok && done.status.outcome != OUTCOME_OK)
        add_check(
            suite,
            (struct check){
                .id = name, .device = device, .section = name, .status = done.status, .value = NAN},
            error);
    job_result_free(&done);
    return ok && suite_checkpoint(suite, error);
}

/* The drivers' caches point at an empty folder, so the user's stay as they are. */
static bool run_cold_and_cached(struct suite *suite, const char *device, const char *name,
                                struct error *error)
{
    const char *folder = scratch_make(&suite->site.environment.variables, error);
    struct environment environment = {0};
    bool ok = folder && environment_copy(&environment, &suite->site.environment.variables, error);
    redirect_kernel_caches(&environment, folder, error);
    ok = ok && run_section(suite, device, name, &environment, "_cold", error) &&
         run_section(suite, device, name, &environment, "_cached", error);
    environment_free(&environment);
    scratch_remove(folder);
    return ok;
}

bool suite_verify_section(struct suite *suite, const char *device, const char *name,
                          struct error *error)
{
    const struct section *section = section_find(name, text_equal(device, CPU_DEVICE));
    if (section && section->needs_own_cache)
        return run_cold_and_cached(suite, device, name, error);
    return run_section(suite, device, name, &suite->site.environment.variables, "", error);
}

/* A driver that cannot start, or hangs, would only do so again in each further section. */
static bool cannot_go_on(const struct result *result, const char *device)
{
    LIST_EACH (check, &result->checks)
        if (text_equal(check->device, device) && (check->status.outcome == OUTCOME_TIMED_OUT ||
                                                  check->status.phase.kind == PHASE_START_UP))
            return true;
    return false;
}

static bool verify_device(struct suite *suite, const char *id, struct error *error)
{
    const struct device *device = result_device(&suite->result, id);
    bool ok = true;
    for (const struct section *section = sections;
         ok && section->name && !cannot_go_on(&suite->result, id); section++) {
        if (section->is_on_host != (device == NULL))
            continue;
        progress_step(&suite->progress, text_format("%s: %s", id, section->name), 1);
        ok = suite_verify_section(suite, id, section->name, error);
        ok = ok && (!section->tests_allocation || limit_variables_try(suite, device, error));
    }
    return ok;
}

static bool can_verify(const struct suite *suite, const char *id)
{
    return text_equal(id, CPU_DEVICE) || result_device(&suite->result, id);
}

bool stage_verify(struct suite *suite, struct error *error)
{
    size_t steps = 0;
    LIST_EACH (id, &suite->devices)
        for (const struct section *section = sections; can_verify(suite, *id) && section->name;
             section++)
            steps += section->is_on_host == text_equal(*id, CPU_DEVICE);
    progress_begin(&suite->progress, "verify", steps, (double)steps);
    bool ok = suite_checkpoint(suite, error);
    LIST_EACH (id, &suite->devices)
        ok = ok && (!can_verify(suite, *id) || verify_device(suite, *id, error));
    examine_failed_checks(suite, error);
    progress_end(&suite->progress);
    judge_checks(&suite->result, error);
    return ok && suite_checkpoint(suite, error);
}

bool stage_verify_or_burn_in(struct suite *suite, struct error *error)
{
    return suite->request->duration_s > 0 ? stage_burn_in(suite, error)
                                          : stage_verify(suite, error);
}
