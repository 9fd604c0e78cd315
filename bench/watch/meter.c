#include "bench/watch/meter.h"

#include "base/os/clock.h"
#include "bench/worker/worker.h"
#include "probes/counters/gpu.h"

#include <math.h>
#include <poll.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#define READING "reading "

static const double READING_INTERVAL_S = 0.1;

/* With `cycles` of 0 it goes on until it is killed. */
bool run_meter_job(const struct job *job, struct result *reply, struct error *error)
{
    (void)reply;
    gpu_meter_list meters = {0};
    bool ok = gpu_meters_open(&meters, "", error);
    double before = NAN;
    for (size_t cycle = 0; ok && (job->cycles == 0 || cycle < job->cycles); cycle++) {
        struct gpu_reading all = {.busy_share = NAN};
        LIST_EACH (meter, &meters) {
            struct gpu_reading reading = gpu_meter_read(meter);
            all.busy_share = fmax(all.busy_share, reading.busy_share);
            all.used_bytes += reading.used_bytes;
        }
        before = cycle == 0 ? all.used_bytes : before;
        dprintf(STDOUT_FILENO, READING "%g %.0f\n", all.busy_share, all.used_bytes - before);
        clock_pause(READING_INTERVAL_S);
    }
    free(meters.items);
    return ok;
}

bool meter_start(struct suite *suite, struct meter *meter, struct error *error)
{
    *meter = (struct meter){.busy_share = NAN, .added_bytes = NAN};
    struct report trial;
    bool ok =
        suite_run_job(suite, &(struct job){.kind = JOB_METER, .cycles = 1}, NULL, &trial, error);
    result_free(&trial.reply);
    suite->result.watch.gpu_unknown = trial.status.reason;
    if (!ok || trial.status.outcome != OUTCOME_OK)
        return ok;
    if (!spawn_worker(&(struct job){.kind = JOB_METER}, &(struct supervision){0}, &meter->worker,
                      error))
        return false;
    poll(&(struct pollfd){meter->worker.log, POLLIN, 0}, 1,
         (int)(1000 * suite->request->timeout_s));
    return true;
}

/* The buffer takes all that a pipe holds, so no line is cut. */
void meter_update(struct meter *meter)
{
    static char text[(1 << 16) + 1];
    ssize_t got = meter->worker.id ? read(meter->worker.log, text, sizeof text - 1) : 0;
    text[MAX_OF(got, 0)] = '\0';
    double sum = 0;
    int count = 0;
    for (char *at = text; (at = strstr(at, READING)); count++) {
        sum += strtod(at + strlen(READING), &at);
        meter->added_bytes = strtod(at, &at);
    }
    if (got >= 0)
        meter->busy_share = count > 0 ? sum / count : (double)NAN;
}

void meter_stop(struct meter *meter)
{
    if (meter->worker.id)
        spawn_end(&meter->worker);
    meter->worker.id = 0;
}
