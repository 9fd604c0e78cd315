#include "bench/commands/watch/meter.h"

#include "base/os/descriptor.h"

static const struct meter NO_METER = {.worker = {.messages = NO_DESCRIPTOR, .log = NO_DESCRIPTOR},
                                      .reading = {.busy_share = NAN, .added_bytes = NAN}};

bool meter_start(struct suite *suite, struct meter *meter, struct error *error)
{
    *meter = NO_METER;
    struct job_result tried;
    bool ok =
        suite_run_job(suite, &(struct job){.kind = JOB_METER, .reads_once = true}, &tried, error);
    job_result_free(&tried);
    suite->result.watch.gpu_unknown = tried.status.reason;
    if (!ok || tried.status.outcome != OUTCOME_OK)
        return ok;
    struct child_setup setup = suite_setup(suite);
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
