#include "bench/commands/verify/failures.h"

#include "bench/commands/trials/folders.h"
#include "kernels/verify/sections.h"
#include "reports/analysis/checks.h"

static enum outcome run_check(const struct trial *trial, const struct environment *environment,
                              struct error *error)
{
    const struct check *failed = trial->work;
    bool is_whole_section = text_equal(failed->id, failed->section);
    struct job job = {.kind = JOB_VERIFY,
                      .spec = *trial->backend,
                      .verify = {.section = failed->section,
                                 .only_check = is_whole_section ? NULL : failed->id,
                                 .quick = trial->suite->request->quick}};
    struct job_result done;
    bool ok = site_run_job_in(&trial->suite->site, &job, environment, &done, error);
    enum outcome outcome = ok ? done.status.outcome : OUTCOME_SKIPPED;
    if (outcome == OUTCOME_OK && !is_whole_section)
        outcome = OUTCOME_SKIPPED; /* unless the check was made */
    LIST_EACH (check, &done.reply.checks)
        if (text_equal(check->id, failed->id) && !status_failed(&done.status))
            outcome = check->status.outcome;
    job_result_free(&done);
    return outcome;
}

/* Once the folders are cleared of one way of failing, they are not tried for it again. */
static bool needs_examining(const struct result *result, const struct check *check)
{
    const struct section *section = section_find(check->section, false);
    if (!status_failed(&check->status) || text_equal(check->device, CPU_DEVICE) || !section ||
        section->needs_own_cache || check_is_repeat(result, check))
        return false;
    for (const struct check *earlier = result->checks.items; earlier < check; earlier++)
        if (text_equal(earlier->device, check->device) &&
            status_same_way(&earlier->status, &check->status) && earlier->status.notes.evidence &&
            !earlier->status.notes.remedy)
            return false;
    return true;
}

void examine_failed_checks(struct suite *suite, struct error *error)
{
    LIST_EACH (check, &suite->result.checks) {
        if (error->kind != ERROR_NONE || !needs_examining(&suite->result, check))
            continue;
        struct case_spec backend = {.device = check->device,
                                    .threads = site_usable_cpus(&suite->site)};
        struct trial trial = {.suite = suite, .backend = &backend, .run = run_check, .work = check};
        check->status.notes = experiment_with_folders(&trial, check->status.outcome, error);
    }
}
