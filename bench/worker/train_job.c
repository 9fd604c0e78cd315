/* One timed sample. */
#include "base/os/clock.h"
#include "base/text.h"
#include "bench/worker/trial.h"
#include "probes/counters/process.h"
#include "probes/counters/threads.h"
#include "probes/counters/usage.h"
#include "reports/result/schema.h"

#include <math.h>
#include <stdlib.h>

/* The first round stands apart, as it pays for first touches. The others are timed by quarters. */
static bool time_boost(struct trial *trial, struct sample *sample, struct error *error)
{
    unsigned trees = trial->spec->training.trees;
    unsigned first = trial->all_at_once ? trees : 1;
    unsigned quarter = (trees - first) / 4;
    const unsigned rounds[] = {first, quarter, trees - first - 2 * quarter, quarter};
    double marks[COUNT_OF(rounds) + 1] = {clock_seconds()};
    for (size_t i = 0; i < COUNT_OF(rounds); i++) {
        if (!trial_boost(trial, rounds[i], error))
            return false;
        marks[i + 1] = clock_seconds();
    }
    sample->boost_s = marks[4] - marks[0];
    if (quarter > 0) {
        sample->early_round_s = (marks[2] - marks[1]) / quarter;
        sample->late_round_s = (marks[4] - marks[3]) / quarter;
    }
    return true;
}

static bool time_training(struct trial *trial, struct usage_meter *meter, struct sample *sample,
                          struct error *error)
{
    worker_announce("prepare");
    struct usage before = usage_read(meter);
    double start = clock_seconds();
    if (!trial_load(trial, &trial->spec->training, error))
        return false;
    sample->prepare_s = clock_seconds() - start;
    if (!time_boost(trial, sample, error))
        return false;
    usage_record(before, usage_read(meter), sample);
    return true;
}

static bool measure(struct trial *trial, struct usage_meter *meter, struct bench_case *outcome,
                    struct sample *sample, struct error *error)
{
    double earlier_peak = process_peak_resident_bytes();
    double resident = process_reset_peak() ? process_peak_resident_bytes() : (double)NAN;
    thread_times threads = {0};
    bool ok = threads_read(&threads, error) && time_training(trial, meter, sample, error);
    outcome->used.threads = threads_count_working(&threads, error);
    free(threads.items);
    double peak = process_peak_resident_bytes();
    sample->training_memory_bytes = peak - resident;
    sample->peak_memory_bytes = fmax(peak, earlier_peak);
    if (!ok)
        return false;
    worker_announce("predict");
    return trial_loss(trial, &outcome->loss, error) &&
           trial->engine->describe(trial->state, &outcome->used, error);
}

/* Every reference training must give the first one's model, or the fastest could be a wrong one. */
static bool train_again(struct trial *trial, struct usage_meter *meter, const char *hash,
                        struct sample *best, struct error *error)
{
    struct sample sample = *best;
    struct description used = {0};
    trial->engine->unload(trial->state);
    if (!time_training(trial, meter, &sample, error) ||
        (hash && !trial->engine->describe(trial->state, &used, error)))
        return false;
    double prepare_s = fmin(sample.prepare_s, best->prepare_s);
    if (sample.boost_s < best->boost_s)
        *best = sample;
    best->prepare_s = prepare_s;
    best->trainings++;
    return text_equal(hash, used.model_hash) ||
           FAIL(error, ERROR_WRONG, "two trainings in one process gave the model hashes %s and %s",
                hash, used.model_hash);
}

/* A short training is at the mercy of one interruption, which the fastest of several escapes. */
static bool keep_fastest(const struct job *job, struct trial *trial, struct usage_meter *meter,
                         struct bench_case *outcome, struct error *error)
{
    struct sample *best = outcome->samples.items;
    double training_s = best->prepare_s + best->boost_s;
    double deadline = clock_seconds() - training_s + job->duration_s;
    bool ok = true;
    for (best->trainings = 1;
         ok && best->trainings < (double)job->cycles && clock_seconds() + training_s < deadline;)
        ok = train_again(trial, meter, outcome->used.model_hash, best, error);
    return ok;
}

bool run_train_job(const struct job *job, struct result *reply, struct error *error)
{
    struct bench_case *outcome = record_add(&case_record, &reply->cases, error);
    struct sample *sample = outcome ? record_add(&sample_record, &outcome->samples, error) : NULL;
    struct usage_meter *meter = sample ? usage_meter_open("", error) : NULL;
    if (!meter)
        return false;
    struct trial trial;
    bool ok = trial_open(&trial, job, NULL, sample, error);
    if (ok && case_fell_back(&job->spec, &trial.warm_up))
        outcome->used = trial.warm_up;
    else
        ok = ok && measure(&trial, meter, outcome, sample, error) &&
             keep_fastest(job, &trial, meter, outcome, error);
    trial_close(&trial);
    usage_meter_close(meter);
    return ok;
}
