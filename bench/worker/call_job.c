/* One timed sample of the user's own function. */
#include "base/os/clock.h"
#include "bench/worker/common/announce.h"
#include "bench/worker/common/user_function.h"
#include "bench/worker/worker.h"
#include "probes/counters/process.h"
#include "probes/counters/threads.h"
#include "probes/counters/usage.h"

#include <math.h>
#include <stdlib.h>

/* Quick calls are timed in batches this long, so that our way into Python counts for under 1%. */
static const double SHORTEST_BATCH_S = 0.01;

/* The first call pays for lazy imports and new threads. Beside a call this long they are lost, so
 * the user need not wait for a second. */
static const double LONG_CALL_S = 10;

struct batch {
    size_t calls;
    double seconds;
};

static bool time_batch(struct batch *batch, struct error *error)
{
    worker_announce_long(PHASE_CALL, 2 * batch->seconds);
    double start = clock_seconds();
    bool ok = user_function_call(batch->calls, error);
    batch->seconds = clock_seconds() - start;
    return ok;
}

/* The fastest batch counts, as the fastest training does. The CPU times are means. */
static bool time_calls(const struct sample_job *limits, struct usage_meter *meter,
                       struct sample *sample, struct error *error)
{
    struct usage before = usage_read(meter);
    double deadline = clock_seconds() + limits->duration_s;
    struct batch batch = {.calls = 1};
    size_t full_batches = 0;
    sample->trainings = 0;
    do {
        if (!time_batch(&batch, error))
            return false;
        sample->boost_s = fmin(sample->boost_s, batch.seconds / (double)batch.calls);
        sample->trainings += (double)batch.calls;
        if (batch.seconds < SHORTEST_BATCH_S && limits->most_trainings > 1)
            batch.calls *= 2;
        else
            full_batches++;
    } while (full_batches < limits->most_trainings && clock_seconds() + batch.seconds < deadline);
    usage_record(before, usage_read(meter), sample);
    return true;
}

static bool measure(const struct sample_job *limits, struct usage_meter *meter,
                    struct sample_reply *outcome, struct error *error)
{
    struct sample *sample = &outcome->sample;
    thread_times threads = {0};
    double start = clock_seconds();
    sample->prepare_s = 0;
    sample->boost_s = INFINITY;
    bool ok = threads_read(&threads, error) && time_calls(limits, meter, sample, error);
    outcome->used.cpus = (sample->user_s + sample->system_s) / (clock_seconds() - start);
    outcome->used.threads = threads_count_working(&threads, error);
    free(threads.items);
    sample->user_s /= sample->trainings;
    sample->system_s /= sample->trainings;
    sample->peak_memory_bytes = process_peak_resident_bytes();
    return ok;
}

bool run_call_job(const struct job *job, struct reply *reply, struct error *error)
{
    struct sample_reply *outcome = &reply->timing;
    struct usage_meter *meter = usage_meter_open("", error);
    bool ok = meter && user_function_load(&job->spec, error);
    outcome->sample.startup_s = clock_seconds() - job->spawned_at;
    ok = ok && measure(&(struct sample_job){.most_trainings = 1}, meter, outcome, error);
    double first_call_s = outcome->sample.boost_s;
    if (ok && first_call_s < LONG_CALL_S)
        ok = measure(&job->sample, meter, outcome, error);
    if (ok) {
        outcome->sample.build_s = first_call_s;
        outcome->used.device = job->spec.device;
    } else {
        outcome->sample.boost_s = NAN;
    }
    usage_meter_close(meter);
    return ok;
}
