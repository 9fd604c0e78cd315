/* The leak check's worker: trains in a loop, and samples what the process holds between cycles. */
#include "bench/worker/trial.h"
#include "kernels/parallel/pages.h"
#include "probes/counters/clock.h"
#include "probes/counters/process.h"
#include "reports/analysis/growth.h"
#include "reports/result/schema.h"

#include <math.h>
#include <string.h>

enum { MAX_SAMPLES = 1024, FIRST_VERDICT_CYCLES = 64, LAST_VERDICT_CYCLES = 4096 };

/* Past this, no further doubling of the cycles is begun. */
static const double PATIENCE_S = 11;

static const struct gauge {
    const char *name, *unit;
    double (*read)(void);
    double resolution;
    bool under_valgrind; /* where the others would measure Valgrind itself */
} gauges[] = {
    {"heap", "bytes", process_heap_bytes, 128, false},
    {"valgrind", "bytes", process_valgrind_bytes, 128, true},
    {"resident", "bytes", process_resident_bytes, 65536, false},
    {"trimmed", "bytes", process_trimmed_bytes, 65536, false},
    {"mappings", "mappings", process_mappings, 2, false},
    {"descriptors", "descriptors", process_descriptors, 0.5, false},
    {"threads", "threads", process_threads, 0.5, false},
};

enum { GAUGES = COUNT_OF(gauges) };

/* Outside the heap and touched beforehand, so that the checker's own memory never grows. */
struct history {
    size_t cycles, count, cycles_per_sample;
    double samples[GAUGES][MAX_SAMPLES];
};

static bool applies(const struct gauge *gauge)
{
    return gauge->under_valgrind == process_is_under_valgrind();
}

static void take_samples(struct history *history)
{
    if (++history->cycles % history->cycles_per_sample != 0)
        return;
    for (size_t i = 0; i < GAUGES; i++)
        history->samples[i][history->count] = applies(&gauges[i]) ? gauges[i].read() : (double)NAN;
    if (++history->count < MAX_SAMPLES)
        return;
    history->count /= 2;
    history->cycles_per_sample *= 2;
    for (size_t i = 0; i < GAUGES; i++)
        for (size_t at = 0; at < history->count; at++)
            history->samples[i][at] = history->samples[i][2 * at + 1];
}

static struct growth judge(const struct history *history, size_t gauge)
{
    return growth_judge((struct series){history->samples[gauge], history->count,
                                        (double)history->cycles_per_sample,
                                        gauges[gauge].resolution});
}

static bool is_settled(const struct history *history)
{
    for (size_t i = 0; i < GAUGES; i++)
        if (!isnan(history->samples[i][0]) && judge(history, i).verdict > GROWTH_PLATEAU)
            return false;
    return true;
}

static bool run_cycles(struct trial *trial, struct history *history, size_t until,
                       struct error *error)
{
    const struct training *training = &trial->spec->training;
    while (history->cycles < until) {
        double loss = 0;
        bool ok = trial_load(trial, training, error) &&
                  trial_boost(trial, training->trees, error) && trial_loss(trial, &loss, error);
        trial->engine->unload(trial->state);
        if (!ok)
            return false;
        take_samples(history);
    }
    return true;
}

/* Whatever still grows gets twice the cycles, again and again, to level off in. */
static bool run_until_settled(struct trial *trial, struct history *history, struct error *error)
{
    double start = clock_seconds();
    bool ok = run_cycles(trial, history, FIRST_VERDICT_CYCLES, error);
    while (ok && !is_settled(history) && history->cycles < LAST_VERDICT_CYCLES &&
           clock_seconds() - start < PATIENCE_S)
        ok = run_cycles(trial, history, 2 * history->cycles, error);
    return ok;
}

static void record_resource(const struct history *history, size_t gauge, struct leak *leak,
                            struct error *error)
{
    struct resource *resource = record_add(&resource_record, &leak->resources, error);
    if (!resource)
        return;
    resource->name = gauges[gauge].name;
    resource->unit = gauges[gauge].unit;
    if (isnan(history->samples[gauge][0])) {
        resource->unknown = "its counter cannot be read here";
        resource->growth.verdict = GROWTH_INCONCLUSIVE;
        return;
    }
    resource->growth = judge(history, gauge);
    for (size_t i = 0; i < history->count; i++) {
        double *sample = LIST_ADD(&resource->samples, error);
        if (sample)
            *sample = history->samples[gauge][i];
    }
}

static bool record_leak(const struct history *history, struct result *reply, struct error *error)
{
    struct leak *leak = record_add(&leak_record, &reply->leaks, error);
    if (!leak)
        return false;
    leak->cycles = history->cycles;
    leak->cycles_per_sample = history->cycles_per_sample;
    for (size_t i = 0; i < GAUGES; i++)
        if (applies(&gauges[i]))
            record_resource(history, i, leak, error);
    leak_conclude(leak);
    return error->kind == ERROR_NONE;
}

bool run_leak_job(const struct job *job, struct result *reply, struct error *error)
{
    struct history *history = pages_allocate(1, sizeof *history, error);
    if (!history)
        return false;
    memset(history, 0, sizeof *history);
    history->cycles_per_sample = 1;
    struct trial trial;
    struct sample unused;
    bool ok = trial_open(&trial, job, NULL, &unused, error) &&
              (!case_fell_back(&job->spec, &trial.warm_up) ||
               FAIL(error, ERROR_UNAVAILABLE, "the library trains on the CPU instead")) &&
              (job->cycles ? run_cycles(&trial, history, job->cycles, error)
                           : run_until_settled(&trial, history, error));
    trial_close(&trial);
    ok = ok && record_leak(history, reply, error);
    pages_free(history);
    return ok;
}
