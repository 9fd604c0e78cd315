#include "bench/worker/leak/history.h"

#include "base/os/clock.h"
#include "base/os/pages.h"
#include "base/text.h"
#include "probes/counters/process.h"
#include "reports/analysis/loop_verdict.h"
#include "reports/result/schema.h"

#include <math.h>
#include <string.h>

enum { TRACK_SAMPLES = 512, LEAST_SLOW_SAMPLES = 64 };

/* Of the loop's time. A slow gauge that has taken more is read less often. */
static const double SLOW_GAUGE_SHARE = 0.02;

/* What fills one resource of the loop. */
struct track {
    const struct gauge *gauge;
    bool is_running;
    size_t cycles, stride;
    double reading_s;
    double samples[TRACK_SAMPLES];
};

struct history {
    struct instruments instruments;
    double started_at;
    long made_before[LEDGER_OBJECTS];
    struct loop loop;
    struct resource resources[GAUGE_COUNT];
    struct track tracks[GAUGE_COUNT]; /* one for each resource */
};

static void add_track(struct history *history, const struct gauge *gauge)
{
    size_t index = history->loop.resources.count++;
    struct track *track = &history->tracks[index];
    track->gauge = gauge;
    track->is_running = !(gauge->use & GAUGE_TRIMS);
    track->stride = 1;
    struct memory_room room = gauge_room(gauge, &history->instruments);
    struct resource *resource = &history->resources[index];
    record_init(&resource_record, resource);
    resource->id = gauge->resource;
    resource->unit = text_or(resource_types[gauge->resource].counted, "bytes");
    resource->unknown = "the loop ended first";
    resource->room = room.bytes;
    resource->limit = room.limit;
    resource->samples.items = track->samples;
}

struct history *history_open(const struct job *job, struct error *error)
{
    struct history *history = pages_allocate(1, sizeof *history, error);
    if (!history)
        return NULL;
    memset(history, 0, sizeof *history);
    instruments_open(&history->instruments, job);
    record_init(&loop_record, &history->loop);
    history->loop.id = job->loop.id;
    history->loop.resources.items = history->resources;
    for (size_t i = 0; i < GAUGE_COUNT; i++)
        if (gauge_applies(&gauges[i], job))
            add_track(history, &gauges[i]);
    for (size_t i = 0; history->instruments.ledger && i < LEDGER_OBJECTS; i++)
        history->made_before[i] = history->instruments.ledger->made[i];
    history->started_at = clock_seconds();
    history->loop.startup_s = history->started_at - job->spawned_at;
    return history;
}

void history_close(struct history *history)
{
    pages_free(history);
}

static bool is_due(const struct track *track)
{
    return track->is_running && track->cycles % track->stride == 0;
}

static void thin_out(struct track *track, number_list *samples)
{
    samples->count /= 2;
    track->stride *= 2;
    for (size_t at = 0; at < samples->count; at++)
        samples->items[at] = samples->items[2 * at];
}

static bool is_full(const struct history *history, const struct track *track, size_t count)
{
    bool is_slow = track->gauge->use & GAUGE_CHILDREN &&
                   track->reading_s > SLOW_GAUGE_SHARE * (clock_seconds() - history->started_at);
    return count == TRACK_SAMPLES || (is_slow && count >= LEAST_SLOW_SAMPLES && count % 2 == 0);
}

static void take_sample(struct history *history, struct track *track, struct resource *resource)
{
    double start = clock_seconds();
    double sample = gauge_read(track->gauge, &history->instruments);
    track->reading_s += clock_seconds() - start;
    if (history->loop.id == LOOP_LIVE_THREADS) /* the loop's own threads do not count */
        sample -= (double)history->loop.cycles;
    number_list *samples = &resource->samples;
    if (samples->count == 0 && isnan(sample)) {
        resource->unknown = gauge_why_unread(track->gauge, &history->instruments);
        track->is_running = false;
        return;
    }
    if (samples->count == 0) {
        resource->unknown = NULL;
        resource->first_cycle = (double)history->loop.cycles;
    }
    if (isnan(sample)) /* a counter that fails once must not cost the verdict */
        sample = samples->items[samples->count - 1];
    if (is_full(history, track, samples->count))
        thin_out(track, samples);
    samples->items[samples->count++] = sample;
    resource->cycles_per_sample = (double)track->stride;
}

void history_add_cycle(struct history *history)
{
    struct loop *loop = &history->loop;
    loop->cycles++;
    if (history->instruments.ledger)
        history->instruments.ledger->finish_queues();
    for (size_t i = 0; i < loop->resources.count; i++) {
        struct track *track = &history->tracks[i];
        if (is_due(track))
            take_sample(history, track, &history->resources[i]);
        track->cycles++;
    }
    loop->cycle_s = (clock_seconds() - history->started_at) / (double)loop->cycles;
}

/* Trimming is slow, and a fast loop need not pay for it at every cycle. */
void history_start_trimming(struct history *history)
{
    enum { CYCLES_FOR_A_STRIDE = 128, LONGEST_FIRST_STRIDE = 16 };
    history->loop.trim_freed_bytes = process_trim();
    for (size_t i = 0; i < history->loop.resources.count; i++) {
        struct track *track = &history->tracks[i];
        if (track->gauge->use & GAUGE_UNTRIMMED)
            track->is_running = false;
        if (track->gauge->use & GAUGE_TRIMS) {
            track->is_running = true;
            track->cycles = 0;
            track->stride =
                MIN_OF(1 + history->loop.cycles / CYCLES_FOR_A_STRIDE, LONGEST_FIRST_STRIDE);
        }
    }
}

struct loop *history_loop(struct history *history)
{
    return &history->loop;
}

/* The whole device's counter includes other programs, which would go on growing while we rest. */
static bool grows_at_rest(const struct history *history, const struct gauge *gauge,
                          double per_cycle)
{
    double per_second = per_cycle / history->loop.cycle_s;
    double resolution = resource_types[gauge->resource].resolution;
    double rest_s = fmin(fmax(4 * resolution / per_second, 0.5), 5);
    double before = gauge_read(gauge, &history->instruments);
    clock_pause(rest_s);
    return gauge_read(gauge, &history->instruments) - before > per_second * rest_s / 3;
}

static void record_resource(const struct history *history, size_t index, struct resource *resource,
                            struct error *error)
{
    const struct gauge *gauge = history->tracks[index].gauge;
    const struct instruments *instruments = &history->instruments;
    *resource = history->resources[index];
    resource->samples = (number_list){0};
    if (gauge->use & GAUGE_GPU && resource->growth.verdict == GROWTH_LEAK &&
        instruments->device_source == FROM_WHOLE_DEVICE &&
        grows_at_rest(history, gauge, resource->growth.per_cycle))
        resource->unknown = "another program is filling the device's memory";
    if (resource->unknown)
        return;
    if (gauge->use & GAUGE_OPENCL)
        resource->made_per_cycle = (double)(instruments->ledger->made[gauge->object] -
                                            history->made_before[gauge->object]) /
                                   (double)history->loop.cycles;
    LIST_EACH (sample, &history->resources[index].samples) {
        double *copy = LIST_ADD(&resource->samples, error);
        if (copy)
            *copy = *sample;
    }
}

void history_record(struct history *history, struct loop *loop, struct error *error)
{
    loop_judge(&history->loop);
    *loop = history->loop;
    memset(&loop->resources, 0, sizeof loop->resources);
    for (size_t i = 0; i < history->loop.resources.count; i++) {
        struct resource *resource = LIST_ADD(&loop->resources, error);
        if (resource)
            record_resource(history, i, resource, error);
    }
}
