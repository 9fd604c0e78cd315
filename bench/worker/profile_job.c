/* Watches a training closely, in a process of its own so that no timed sample pays for it. */
#include "base/os/clock.h"
#include "base/text.h"
#include "bench/verify/sections.h"
#include "bench/worker/trial.h"
#include "probes/counters/gpu.h"
#include "probes/counters/usage.h"
#include "reports/result/schema.h"

#include <math.h>
#include <pthread.h>
#include <stdatomic.h>
#include <string.h>

/* A GPU reports its busy share over a window of up to a second, so the first second is passed over.
 */
static const double SETTLING_S = 1.0, WATCHING_S = 0.8;

static const char *const phase_names[GBT_PHASE_COUNT] = {
    "binning",   "upload", "histograms", "split search", "partition", "scores and gradients",
    "read-back",
};

static void add_phase(struct profile *profile, const char *name, double seconds,
                      struct error *error)
{
    struct phase_time *phase = seconds > 0 ? LIST_ADD(&profile->phases, error) : NULL;
    if (phase)
        *phase = (struct phase_time){name, seconds};
}

static bool has_sound_timer(const struct job *job)
{
    struct result checked = {0};
    bool sound = case_is_on_cpu(&job->spec) ||
                 (section_run(job, "timer", &checked, &(struct error){0}) && checked.checks.count &&
                  checked.checks.items[0].status.outcome == OUTCOME_OK);
    result_free(&checked);
    return sound;
}

static void record_phases(const struct job *job, const struct gbt_profile *phases,
                          struct profile *profile, struct error *error)
{
    double kernels = 0;
    for (enum gbt_phase phase = GBT_PHASE_HISTOGRAMS; phase <= GBT_PHASE_GRADIENTS; phase++)
        kernels += phases->seconds[phase];
    double rest = profile->boost_s - kernels - phases->seconds[GBT_PHASE_READ_BACK];
    bool credible = has_sound_timer(job);
    for (enum gbt_phase phase = 0; phase < GBT_PHASE_COUNT; phase++)
        if (credible || phase < GBT_PHASE_HISTOGRAMS || phase == GBT_PHASE_READ_BACK)
            add_phase(profile, phase_names[phase], phases->seconds[phase], error);
    if (credible)
        add_phase(profile, case_is_on_cpu(&job->spec) ? "serial work" : "host work and launch gaps",
                  rest, error);
    else
        add_phase(profile, "kernels, which the device's timer cannot time", rest + kernels, error);
    profile->histogram_cells = credible && phases->cells > 0 ? phases->cells : (double)NAN;
}

static bool profile_phases(const struct job *job, struct profile *profile, struct error *error)
{
    struct gbt_profile phases = {0};
    struct trial trial;
    struct sample unused;
    bool ok = trial_open(&trial, job, &phases, &unused, error);
    phases = (struct gbt_profile){0};
    double start = clock_seconds();
    ok = ok && trial_load(&trial, &job->spec.training, error);
    profile->prepare_s = clock_seconds() - start;
    ok = ok && trial_boost(&trial, job->spec.training.trees, error);
    profile->boost_s = clock_seconds() - start - profile->prepare_s;
    trial_close(&trial);
    if (ok)
        record_phases(job, &phases, profile, error);
    return ok;
}

struct gpu_watch {
    struct gpu_meter meter;
    atomic_bool finished, abandoned;
    struct gpu_reading sum;
    unsigned readings;
};

static void *watch_gpu(void *context)
{
    struct gpu_watch *watch = context;
    double start = clock_seconds();
    while (!watch->abandoned && clock_seconds() - start < SETTLING_S + WATCHING_S) {
        clock_pause(WATCHING_S / 8);
        struct gpu_reading reading = gpu_meter_read(&watch->meter);
        if (watch->abandoned || clock_seconds() - start < SETTLING_S)
            continue;
        reading.busy_share += watch->sum.busy_share;
        reading.clock_mhz += watch->sum.clock_mhz;
        reading.throttling = text_or(watch->sum.throttling, reading.throttling);
        watch->sum = reading;
        watch->readings++;
    }
    watch->finished = true;
    return NULL;
}

/* Boosts on past the case's own rounds, until the watcher has seen enough. */
static bool boost_while_watched(struct trial *trial, unsigned rounds, struct gpu_watch *watch,
                                struct error *error)
{
    pthread_t watcher;
    int status = pthread_create(&watcher, NULL, watch_gpu, watch);
    if (status != 0)
        return FAIL(error, ERROR_UNAVAILABLE, "cannot start a thread: %s", strerror(status));
    bool ok = true;
    while (ok && rounds > 0 && !watch->finished) {
        unsigned stretch = MIN_OF(rounds, trial->stretch);
        ok = trial_boost(trial, stretch, error);
        rounds -= stretch;
    }
    watch->abandoned = true;
    pthread_join(watcher, NULL);
    return ok;
}

static void record_watch(const struct gpu_watch *watch, double used_before, struct profile *profile)
{
    if (watch->readings == 0) {
        profile->gpu_unknown = "the training ended before the GPU's counters had settled";
        return;
    }
    profile->gpu_busy_share = watch->sum.busy_share / watch->readings;
    profile->gpu_clock_mhz = watch->sum.clock_mhz / watch->readings;
    profile->gpu_max_clock_mhz = watch->sum.max_clock_mhz;
    profile->gpu_memory_bytes = watch->sum.used_bytes - used_before;
    profile->gpu_throttling = watch->sum.throttling;
    if (isnan(profile->gpu_busy_share))
        profile->gpu_unknown = "this GPU does not report its busy share, as under MIG";
}

static bool profile_gpu(const struct job *job, struct usage_meter *usage, struct profile *profile,
                        struct error *error)
{
    enum { MAX_NODES_KEPT = 1 << 21 };
    struct gpu_watch watch = {0};
    struct error no_meter = {0};
    struct trial trial;
    struct sample sample;
    bool ok = trial_open(&trial, job, NULL, &sample, error);
    if (ok && trial.all_at_once)
        error_set(&no_meter, ERROR_UNAVAILABLE, "the engine cannot boost on while it is watched");
    if (ok && !trial.all_at_once && trial_open_gpu_meter(job, &watch.meter, &no_meter)) {
        double used_before = gpu_meter_read(&watch.meter).used_bytes;
        struct training training = job->spec.training;
        training.trees = MAX_OF(training.trees, (unsigned)MAX_NODES_KEPT >> training.depth);
        ok = trial_load(&trial, &training, error);
        struct usage before = usage_read(usage);
        ok = ok && boost_while_watched(&trial, training.trees, &watch, error);
        struct usage after = usage_read(usage);
        usage_record(before, after, &sample);
        profile->cpus_used = (sample.user_s + sample.system_s) / (after.wall_s - before.wall_s);
        record_watch(&watch, used_before, profile);
    } else {
        profile->gpu_unknown = text_copy(no_meter.message);
    }
    trial_close(&trial);
    return ok;
}

bool run_profile_job(const struct job *job, struct result *reply, struct error *error)
{
    struct bench_case *outcome = record_add(&case_record, &reply->cases, error);
    struct usage_meter *usage = outcome ? usage_meter_open("", error) : NULL;
    bool ok = usage &&
              (!case_is_reference(&job->spec) || profile_phases(job, &outcome->profile, error)) &&
              (!job->on_gpu || profile_gpu(job, usage, &outcome->profile, error));
    usage_meter_close(usage);
    return ok;
}
