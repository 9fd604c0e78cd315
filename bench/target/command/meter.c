#include "bench/target/command/meter.h"

#include "base/intern.h"
#include "base/os/descriptor.h"

static const struct meter NO_METER = {.worker = {.messages = NO_DESCRIPTOR, .log = NO_DESCRIPTOR},
                                      .reading = {.busy_share = NAN, .added_bytes = NAN}};

/* Finding out costs a worker, so it is done once, before the first run. What NVML says matters only
 * on a machine with NVIDIA's driver. */
static bool look_for_gpus(struct site *site, struct error *error)
{
    struct job_result tried;
    bool ok =
        site_run_job(site, &(struct job){.kind = JOB_METER, .reads_once = true}, &tried, error);
    if (ok && tried.status.outcome != OUTCOME_OK)
        site->result->watch.gpu_unknown =
            site->result->has_cuda && tried.status.reason
                ? intern(tried.status.reason)
                : "there is no NVIDIA or AMD GPU whose counters can be read";
    job_result_free(&tried);
    return ok;
}

bool meter_start(struct site *site, bool is_first_run, struct meter *meter, struct error *error)
{
    *meter = NO_METER;
    if (is_first_run && !look_for_gpus(site, error))
        return false;
    if (site->result->watch.gpu_unknown)
        return true;
    struct child_setup setup = site_setup(site);
    if (!child_start(&meter->worker, &(struct job){.kind = JOB_METER}, &setup, error))
        return false;
    descriptors_wait(&meter->worker.messages, 1, setup.timeout_s);
    return true;
}

void meter_update(struct meter *meter)
{
    struct inbox *inbox = &meter->worker.inbox;
    if (!meter->worker.id || !child_listen(&meter->worker, 0) || inbox->reading_count == 0)
        return;
    meter->reading.busy_share = inbox->busy_share_sum / inbox->reading_count;
    meter->reading.added_bytes = inbox->latest_reading.added_bytes;
    inbox->busy_share_sum = 0;
    inbox->reading_count = 0;
}

void meter_stop(struct meter *meter)
{
    child_end(&meter->worker);
    inbox_free(&meter->worker.inbox);
    *meter = NO_METER;
}
