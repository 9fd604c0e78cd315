/* The jobs that check a device: a section of `verify`, and the audit of one training. */
#include "bench/worker/common/announce.h"
#include "bench/worker/common/dataset.h"
#include "bench/worker/worker.h"
#include "kernels/checks/trainer.h"
#include "kernels/verify/sections.h"
#include "probes/opencl/properties.h"

struct device_under_test {
    struct check_context checker;
    struct opencl_session session;
    struct result listing;
};

static bool open_device(struct device_under_test *tested, const struct job *job,
                        bool with_event_times, check_list *checks, struct error *error)
{
    *tested = (struct device_under_test){.checker = {.threads = job->spec.threads,
                                                     .quick = job->verify.quick,
                                                     .only = job->verify.only_check,
                                                     .announce = worker_announce_step,
                                                     .checks = checks}};
    if (case_is_on_cpu(&job->spec))
        return true;
    struct opencl_inventory inventory = {0};
    struct result *listing = &tested->listing;
    worker_announce(PHASE_START_UP);
    bool ok = opencl_open(&tested->session, job->spec.device, with_event_times, error) &&
              opencl_enumerate(&inventory, error) &&
              opencl_describe(&inventory, &listing->platforms, &listing->devices, error);
    opencl_inventory_free(&inventory);
    tested->checker.session = &tested->session;
    tested->checker.device = result_device(listing, job->spec.device);
    return ok && (tested->checker.device ||
                  FAIL(error, ERROR_FAILED, "%s is no longer listed", job->spec.device));
}

static void close_device(struct device_under_test *tested)
{
    worker_announce(PHASE_CLOSE);
    opencl_close(&tested->session);
    result_free(&tested->listing);
}

static bool run_section(const struct section *section, struct device_under_test *tested,
                        struct error *error)
{
    bool ok = section->run(&tested->checker, error);
    while (opencl_shrink_groups(&tested->session)) {
        tested->checker.checks->count = 0;
        *error = (struct error){0};
        ok = section->run(&tested->checker, error);
    }
    return ok;
}

bool run_verify_job(const struct job *job, struct reply *reply, struct error *error)
{
    const struct section *section = section_find(job->verify.section, case_is_on_cpu(&job->spec));
    if (!section)
        return FAIL(error, ERROR_FAILED, "there is no section %s", job->verify.section);
    struct device_under_test tested;
    bool ok = open_device(&tested, job, section->needs_event_times, &reply->checks, error) &&
              run_section(section, &tested, error);
    close_device(&tested);
    return ok;
}

bool run_audit_job(const struct job *job, struct reply *reply, struct error *error)
{
    struct dataset dataset = {0};
    struct device_under_test tested;
    bool ok =
        open_device(&tested, job, false, &reply->checks, error) &&
        dataset_for_job(job, &dataset, error) &&
        audit_training(&tested.checker, &dataset.training, &job->spec.training, "audit", error);
    close_device(&tested);
    dataset_free(&dataset);
    return ok;
}
