#include "bench/commands/verify/limit_variables.h"

#include "base/text.h"

struct experiment {
    struct suite *suite;
    const struct device *device;
    struct environment environment;
    const char *settings; /* as the user would type them */
};

static void add_check(const struct experiment *experiment, struct check check, struct error *error)
{
    struct check *added = LIST_ADD(&experiment->suite->result.checks, error);
    check.device = experiment->device->id;
    if (added)
        *added = check;
}

static bool read_claim(const struct experiment *experiment, struct error *error)
{
    const struct device *device = experiment->device;
    struct job_result done;
    bool ok = site_run_job_in(&experiment->suite->site, &(struct job){.kind = JOB_LISTING},
                              &experiment->environment, &done, error);
    LIST_EACH (listed, &done.reply.listing.devices) {
        if (!text_equal(listed->id, device->id))
            continue;
        bool rises = listed->max_allocation_bytes > 1.01 * device->max_allocation_bytes;
        add_check(experiment,
                  (struct check){.id = "allocation.claimed_with_variables",
                                 .value = listed->max_allocation_bytes,
                                 .unit = "bytes",
                                 .detail = text_format("%s %s the claim", experiment->settings,
                                                       rises ? "raises" : "does not raise")},
                  error);
    }
    job_result_free(&done);
    return ok;
}

/* Intel's variable turns the driver's check of a size off, and leaves its claim as it is. */
static bool try_larger_buffer(const struct experiment *experiment, struct error *error)
{
    struct suite *suite = experiment->suite;
    struct job job = site_job(&suite->site, JOB_VERIFY,
                              &(struct case_spec){.device = experiment->device->id, .threads = 1});
    job.verify = (struct verify_job){.section = "allocation", .quick = suite->request->quick};
    struct job_result done;
    bool ok = site_run_job_in(&suite->site, &job, &experiment->environment, &done, error);
    LIST_EACH (check, &done.reply.checks)
        if (text_equal(check->id, "allocation.beyond_claim") && check->detail) {
            check->id = "allocation.beyond_claim_with_variables";
            check->detail = text_format("with %s, %s", experiment->settings, check->detail);
            add_check(experiment, *check, error);
        }
    job_result_free(&done);
    return ok;
}

static const struct family {
    const char *id_start;
    bool (*try)(const struct experiment *experiment, struct error *error);
    const char *settings;
} families[] = {
    {"amd-", read_claim,
     "GPU_MAX_HEAP_SIZE=100 GPU_MAX_ALLOC_PERCENT=100 GPU_SINGLE_ALLOC_PERCENT=100"},
    {"intel-gpu", try_larger_buffer, "NEOReadDebugKeys=1 AllowUnrestrictedSize=1"},
    {"intel-cpu", read_claim, "CL_CONFIG_CPU_FORCE_MAX_MEM_ALLOC_SIZE=1024GB"},
    {"pocl-", read_claim, "POCL_MEMORY_LIMIT=1024"},
};

static bool try_family(struct suite *suite, const struct device *device,
                       const struct family *family, struct error *error)
{
    struct experiment experiment = {.suite = suite, .device = device, .settings = family->settings};
    environment_copy(&experiment.environment, &suite->site.environment.variables, error);
    for (const char *rest = family->settings; rest;)
        environment_add(&experiment.environment, text_split(&rest, ' '), error);
    bool ok = error->kind == ERROR_NONE && family->try(&experiment, error);
    environment_free(&experiment.environment);
    return ok;
}

bool limit_variables_try(struct suite *suite, const struct device *device, struct error *error)
{
    for (size_t i = 0; device && i < COUNT_OF(families); i++)
        if (text_starts_with(device->id, families[i].id_start))
            return try_family(suite, device, &families[i], error);
    return true;
}
