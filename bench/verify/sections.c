#include "bench/verify/sections.h"

#include "base/text.h"
#include "bench/verify/trainer.h"
#include "bench/worker/trial.h"
#include "kernels/peaks/peaks.h"
#include "probes/opencl/properties.h"

const struct section sections[] = {
    {"bandwidth", measure_host_bandwidth, ON_HOST},
    {"costs", measure_host_costs, ON_HOST},
    {"allocation", check_allocation, ON_DEVICE},
    {"answers", check_answers, ON_DEVICE},
    {"floats", check_floats, ON_DEVICE},
    {"transfers", check_transfers, ON_DEVICE},
    {"trainer", check_trainer, ON_DEVICE},
    {"timer", check_timer, ON_DEVICE_WITH_EVENTS},
    {"peaks", measure_device_peaks, ON_DEVICE},
    {"bandwidth", measure_device_bandwidth, ON_DEVICE},
    {"build", measure_build_time, ON_DEVICE_WITH_OWN_CACHE},
    {"work_groups", measure_work_groups, ON_DEVICE},
    {0},
};

struct sitting {
    struct check_context checker;
    struct opencl_session session;
    struct result listing;
};

static bool begin(struct sitting *sitting, const struct job *job, bool with_events,
                  struct result *result, struct error *error)
{
    *sitting = (struct sitting){.checker = {.threads = job->spec.threads,
                                            .quick = job->quick,
                                            .only = job->only_check,
                                            .announce = worker_announce,
                                            .checks = &result->checks}};
    if (case_is_on_cpu(&job->spec))
        return true;
    struct opencl_inventory inventory = {0};
    worker_announce("start-up");
    bool ok =
        opencl_open(&sitting->session, job->spec.device, with_events, error) &&
        opencl_enumerate(&inventory, error) &&
        opencl_describe(&inventory, &sitting->listing.platforms, &sitting->listing.devices, error);
    opencl_inventory_free(&inventory);
    sitting->checker.session = &sitting->session;
    sitting->checker.device = result_device(&sitting->listing, job->spec.device);
    return ok && (sitting->checker.device ||
                  FAIL(error, ERROR_FAILED, "%s is no longer listed", job->spec.device));
}

static void end(struct sitting *sitting)
{
    worker_announce("close");
    opencl_close(&sitting->session);
    result_free(&sitting->listing);
}

bool section_run(const struct job *job, const char *name, struct result *result,
                 struct error *error)
{
    const struct section *section = sections;
    while (section->name && !(text_equal(section->name, name) &&
                              (section->place == ON_HOST) == case_is_on_cpu(&job->spec)))
        section++;
    if (!section->name)
        return FAIL(error, ERROR_FAILED, "there is no section %s", name);
    struct sitting sitting;
    bool ok = begin(&sitting, job, section->place == ON_DEVICE_WITH_EVENTS, result, error) &&
              section->examine(&sitting.checker, error);
    end(&sitting);
    return ok;
}

bool run_verify_job(const struct job *job, struct result *reply, struct error *error)
{
    return section_run(job, job->subject, reply, error);
}

bool run_audit_job(const struct job *job, struct result *reply, struct error *error)
{
    struct dataset dataset = {0};
    struct sitting sitting;
    bool ok =
        begin(&sitting, job, false, reply, error) && trial_make_dataset(job, &dataset, error) &&
        audit_training(&sitting.checker, &dataset.training, &job->spec.training, "audit", error);
    end(&sitting);
    dataset_free(&dataset);
    return ok;
}
