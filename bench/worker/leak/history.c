#include "bench/worker/leak/history.h"

#include "base/os/clock.h"
#include "base/os/pages.h"
#include "base/text.h"
#include "reports/analysis/growth.h"
#include "reports/result/schema.h"

#include <math.h>
#include <string.h>

/* Allocators and drivers have been seen to spread over new pages for 120 cycles. */
enum { TRACK_SAMPLES = 1024, LEAST_PAGED_CYCLES = 256 };

static const double HUGE_LEAK_BYTES = 0x1p28;

struct track {
    bool is_running;
    size_t first_cycle, cycles, stride, count;
    struct memory_room room;
    double samples[TRACK_SAMPLES];
};

struct history {
    const struct job *job;
    struct instruments instruments;
    size_t cycles;
    double started_at;
    long made_before[LEDGER_OBJECTS];
    bool out_of_room;
    struct track tracks[GAUGE_COUNT];
};

struct history *history_open(const struct job *job, struct error *error)
{
    struct history *history = pages_allocate(1, sizeof *history, error);
    if (!history)
        return NULL;
    memset(history, 0, sizeof *history);
    history->job = job;
    instruments_open(&history->instruments, job);
    for (size_t i = 0; i < GAUGE_COUNT; i++) {
        struct track *track = &history->tracks[i];
        track->is_running = gauge_applies(&gauges[i], job) && !(gauges[i].use & GAUGE_TRIMS);
        track->first_cycle = track->stride = 1;
        track->room = gauge_room(&gauges[i], &history->instruments);
    }
    for (size_t i = 0; history->instruments.ledger && i < LEDGER_OBJECTS; i++)
        history->made_before[i] = history->instruments.ledger->made[i];
    history->started_at = clock_seconds();
    return history;
}

void history_close(struct history *history)
{
    pages_free(history);
}

static void add_sample(struct track *track, double sample)
{
    if (track->count == TRACK_SAMPLES) {
        track->count /= 2;
        track->stride *= 2;
        for (size_t at = 0; at < track->count; at++)
            track->samples[at] = track->samples[2 * at];
    }
    track->samples[track->count++] = sample;
}

static double rise_of(const struct track *track)
{
    return track->count ? track->samples[track->count - 1] - track->samples[0] : 0;
}

bool history_add_cycle(struct history *history)
{
    history->cycles++;
    if (history->instruments.ledger)
        history->instruments.ledger->finish_queues();
    for (size_t i = 0; i < GAUGE_COUNT; i++) {
        struct track *track = &history->tracks[i];
        if (track->is_running && track->cycles++ % track->stride == 0)
            add_sample(track, gauge_read(&gauges[i], &history->instruments));
        history->out_of_room |= rise_of(track) > track->room.bytes / 2;
    }
    return !history->out_of_room;
}

void history_start_trimming(struct history *history)
{
    for (size_t i = 0; i < GAUGE_COUNT; i++) {
        struct track *track = &history->tracks[i];
        track->is_running &= !(gauges[i].use & GAUGE_UNTRIMMED);
        if (gauges[i].use & GAUGE_TRIMS && !track->is_running) {
            track->is_running = gauge_applies(&gauges[i], history->job);
            track->first_cycle = history->cycles + 1;
        }
    }
}

size_t history_cycles(const struct history *history)
{
    return history->cycles;
}

static struct series series_of(const struct history *history, size_t gauge)
{
    const struct track *track = &history->tracks[gauge];
    return (struct series){.samples = track->samples,
                           .count = track->count,
                           .cycles_per_sample = (double)track->stride,
                           .resolution = gauges[gauge].resolution};
}

static struct growth judge(const struct history *history, size_t gauge)
{
    struct growth growth = growth_judge(series_of(history, gauge));
    bool early_for_pages = growth.verdict == GROWTH_LEAK && gauges[gauge].use & GAUGE_PAGED &&
                           history->cycles < LEAST_PAGED_CYCLES;
    if (!history->out_of_room && (history->cycles < LEAST_CYCLES || early_for_pages))
        growth.verdict = GROWTH_INCONCLUSIVE;
    return growth;
}

static bool is_read(const struct track *track)
{
    return track->count > 0 && !isnan(track->samples[0]);
}

bool history_is_settled(const struct history *history)
{
    bool settled = true;
    for (size_t i = 0; i < GAUGE_COUNT; i++) {
        const struct track *track = &history->tracks[i];
        if (!track->is_running || !is_read(track))
            continue;
        enum growth_verdict verdict = judge(history, i).verdict;
        if (verdict == GROWTH_LEAK && rise_of(track) > HUGE_LEAK_BYTES &&
            history->cycles >= LEAST_PAGED_CYCLES)
            return true;
        settled &= verdict <= GROWTH_PLATEAU &&
                   (gauges[i].use & GAUGE_PAGED || growth_is_flat(series_of(history, i)));
    }
    return settled;
}

/* The whole device's counter includes other programs, which would go on growing while we rest. */
static bool grows_at_rest(const struct history *history, size_t gauge, double per_cycle)
{
    const struct instruments *instruments = &history->instruments;
    double per_second =
        per_cycle * (double)history->cycles / (clock_seconds() - history->started_at);
    double rest_s = fmin(fmax(4 * gauges[gauge].resolution / per_second, 0.5), 5);
    double before = gauge_read(&gauges[gauge], instruments);
    clock_pause(rest_s);
    return gauge_read(&gauges[gauge], instruments) - before > per_second * rest_s / 3;
}

/* A series that never moves is kept as its two ends. */
static void record_samples(const struct track *track, struct resource *resource,
                           struct error *error)
{
    size_t step = MAX_OF(track->count, 2) - 1;
    for (size_t i = 1; i < track->count; i++)
        step = track->samples[i] == track->samples[0] ? step : 1;
    resource->first_cycle = (double)track->first_cycle;
    resource->cycles_per_sample = (double)(track->stride * step);
    for (size_t i = 0; i < track->count; i += step) {
        double *sample = LIST_ADD(&resource->samples, error);
        if (sample)
            *sample = track->samples[i];
    }
}

static void record_resource(const struct history *history, size_t index, struct resource *resource,
                            struct error *error)
{
    const struct gauge *gauge = &gauges[index];
    const struct track *track = &history->tracks[index];
    const struct instruments *instruments = &history->instruments;
    record_init(&resource_record, resource);
    resource->id = gauge->resource;
    resource->unit = text_or(resource_types[gauge->resource].counted, "bytes");
    resource->growth = judge(history, index);
    if (!is_read(track))
        resource->unknown =
            track->count ? gauge_why_unread(gauge, instruments) : "the loop ended first";
    else if (gauge->use & GAUGE_GPU && resource->growth.verdict == GROWTH_LEAK &&
             instruments->device_source == FROM_WHOLE_DEVICE &&
             grows_at_rest(history, index, resource->growth.per_cycle))
        resource->unknown = "another program is filling the device's memory";
    if (resource->unknown) {
        resource->growth = growth_judge((struct series){0});
        return;
    }
    if (gauge->use & GAUGE_OPENCL)
        resource->made_per_cycle = (double)(instruments->ledger->made[gauge->object] -
                                            history->made_before[gauge->object]) /
                                   (double)history->cycles;
    if (resource->growth.verdict == GROWTH_LEAK) {
        resource->room = track->room.bytes;
        resource->limit = track->room.limit;
    }
    record_samples(track, resource, error);
}

/* Blocks only refine the heap's figure: a library that binds its own `free` would skew them. */
void history_record(const struct history *history, struct loop *loop, struct error *error)
{
    loop->cycles = history->cycles;
    loop->cycle_s = (clock_seconds() - history->started_at) / (double)history->cycles;
    for (size_t i = 0; i < GAUGE_COUNT; i++) {
        bool is_blocks = gauges[i].resource == RESOURCE_BLOCKS;
        struct resource *heap = is_blocks ? loop_resource(loop, RESOURCE_HEAP) : NULL;
        if (heap && is_read(&history->tracks[i]))
            heap->blocks_per_cycle = judge(history, i).per_cycle;
        struct resource *resource = !is_blocks && gauge_applies(&gauges[i], history->job)
                                        ? LIST_ADD(&loop->resources, error)
                                        : NULL;
        if (resource)
            record_resource(history, i, resource, error);
    }
}
