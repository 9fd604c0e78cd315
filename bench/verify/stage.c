/* The supervisor's side of `verify`. */
#include "base/text.h"
#include "bench/run/scratch.h"
#include "bench/run/suite.h"
#include "bench/verify/sections.h"
#include "reports/analysis/checks.h"

#include <math.h>

static void add_check(struct suite *suite, struct check check, struct error *error)
{
    struct check *added = LIST_ADD(&suite->result.checks, error);
    if (added)
        *added = check;
}

/* What a worker finished before it failed is kept, and the failure is a check of its own. */
static bool run_section(struct suite *suite, const char *device, const char *name,
                        const char *const *environment, const char *id_ending, struct error *error)
{
    struct job job = {.kind = JOB_VERIFY,
                      .spec = {.device = device, .threads = suite_usable_cpus(suite)},
                      .subject = name,
                      .quick = suite->request->quick};
    struct report report;
    bool ok = suite_run_job(suite, &job, &(struct supervision){.environment = environment}, &report,
                            error);
    LIST_EACH (check, &report.reply.checks) {
        check->id = text_format("%s%s", check->id, id_ending);
        check->section = name;
        add_check(suite, *check, error);
    }
    if (ok && report.status.outcome != OUTCOME_OK)
        add_check(suite,
                  (struct check){.id = name,
                                 .device = device,
                                 .section = name,
                                 .status = report.status,
                                 .value = NAN},
                  error);
    result_free(&report.reply);
    return ok && suite_checkpoint(suite, error);
}

/* The drivers' caches point at an empty folder, so the user's stay as they are. */
static bool run_cold_and_cached(struct suite *suite, const char *device,
                                const struct section *section, struct error *error)
{
    const char *folder = scratch_make(own_environment(), error);
    const char *environment[CACHE_VARIABLES + 1] = {0};
    for (size_t i = 0; folder && i < CACHE_VARIABLES; i++)
        environment[i] = text_format("%s=%s", scratch_cache_variables[i], folder);
    bool ok = folder && run_section(suite, device, section->name, environment, "_cold", error) &&
              run_section(suite, device, section->name, environment, "_cached", error);
    scratch_remove(folder);
    return ok;
}

bool suite_verify_section(struct suite *suite, const char *device, const char *name,
                          struct error *error)
{
    for (const struct section *section = sections; section->name; section++)
        if (section->place == ON_DEVICE_WITH_OWN_CACHE && text_equal(section->name, name))
            return run_cold_and_cached(suite, device, section, error);
    return run_section(suite, device, name, NULL, "", error);
}

/* Variables that are said to raise a family's allocation limit. */
static const struct raiser {
    const char *family;
    const char *settings[4];
} raisers[] = {
    {"amd-",
     {"GPU_MAX_HEAP_SIZE=100", "GPU_MAX_ALLOC_PERCENT=100", "GPU_SINGLE_ALLOC_PERCENT=100"}},
    {"intel-gpu", {"NEOReadDebugKeys=1", "AllowUnrestrictedSize=1"}},
    {"intel-cpu", {"CL_CONFIG_CPU_FORCE_MAX_MEM_ALLOC_SIZE=1024GB"}},
    {"pocl-", {"POCL_MEMORY_LIMIT=1024"}},
};

static bool try_raiser(struct suite *suite, const struct device *device,
                       const struct raiser *raiser, struct error *error)
{
    struct report report;
    bool ok = suite_run_job(suite, &(struct job){.kind = JOB_PROBE},
                            &(struct supervision){.environment = raiser->settings}, &report, error);
    const struct device *raised = result_device(&report.reply, device->id);
    const char *settings = NULL;
    for (const char *const *setting = raiser->settings; *setting; setting++)
        settings = text_join(settings, " ", *setting);
    if (ok && raised) {
        bool rises = raised->max_allocation_bytes > 1.01 * device->max_allocation_bytes;
        add_check(suite,
                  (struct check){.id = "allocation.claimed_with_variables",
                                 .device = device->id,
                                 .value = raised->max_allocation_bytes,
                                 .unit = "bytes",
                                 .detail = text_format("%s %s the claim", settings,
                                                       rises ? "raises" : "does not raise")},
                  error);
    }
    result_free(&report.reply);
    return ok;
}

static bool try_raisers(struct suite *suite, const struct device *device, struct error *error)
{
    for (size_t i = 0; device && i < COUNT_OF(raisers); i++)
        if (text_starts_with(device->id, raisers[i].family))
            return try_raiser(suite, device, &raisers[i], error);
    return true;
}

/* A driver that cannot start, or hangs, would only do so again in each further section. */
static bool is_hopeless(const struct result *result, const char *device)
{
    LIST_EACH (check, &result->checks)
        if (text_equal(check->device, device) && (check->status.outcome == OUTCOME_TIMED_OUT ||
                                                  text_equal(check->status.phase, "start-up")))
            return true;
    return false;
}

static bool verify_device(struct suite *suite, const char *id, struct error *error)
{
    const struct device *device = result_device(&suite->result, id);
    bool ok = true;
    for (const struct section *section = sections;
         ok && section->name && !is_hopeless(&suite->result, id); section++) {
        if ((section->place == ON_HOST) != !device)
            continue;
        progress_step(&suite->progress, text_format("%s: %s", id, section->name), 1);
        ok = suite_verify_section(suite, id, section->name, error);
        ok = ok && (section->examine != check_allocation || try_raisers(suite, device, error));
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
            steps += (section->place == ON_HOST) == text_equal(*id, CPU_DEVICE);
    progress_begin(&suite->progress, "verify", steps, (double)steps);
    bool ok = suite_checkpoint(suite, error);
    LIST_EACH (id, &suite->devices)
        ok = ok && (!can_verify(suite, *id) || verify_device(suite, *id, error));
    progress_end(&suite->progress);
    judge_checks(&suite->result, error);
    return ok && suite_checkpoint(suite, error);
}
