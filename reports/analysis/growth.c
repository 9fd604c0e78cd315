/* The series is cut into windows, and each stands for its lowest sample: a sawtooth or a passing
 * buffer leaves that floor alone, and a leak lifts it. A leak must lift it again and again through
 * the second half of the run, at a rate that is not dying away. */
#include "reports/analysis/growth.h"

#include "reports/result/text.h"

#include <math.h>

enum { WINDOWS = 8, LATE_STEPS = 4 };

/* The last two steps must keep this share of the two before them. */
static const double STEADY_SHARE = 0.6;

static void find_floors(struct series series, size_t window, double floors[WINDOWS])
{
    const double *first = series.samples + series.count - WINDOWS * window;
    for (size_t i = 0; i < WINDOWS; i++) {
        floors[i] = INFINITY;
        for (size_t at = i * window; at < (i + 1) * window; at++)
            floors[i] = fmin(floors[i], first[at]);
    }
}

/* Warm-up is over once the series stays near the line that its later part follows. */
static double find_warmup(struct series series, size_t window, const double floors[WINDOWS],
                          double per_sample, double tolerance)
{
    size_t last_window = series.count - window;
    size_t settled = 0;
    for (size_t i = 0; i < last_window; i++)
        if (series.samples[i] <
            floors[WINDOWS - 1] - per_sample * (double)(last_window - i) - tolerance)
            settled = i + 1;
    return (double)settled * series.cycles_per_sample;
}

/* The steps between the last few floors. */
struct steps {
    double rise, lowest, highest;
};

static struct steps last_steps(const double floors[WINDOWS], size_t count)
{
    struct steps steps = {floors[WINDOWS - 1] - floors[WINDOWS - 1 - count], INFINITY, -INFINITY};
    for (size_t i = WINDOWS - count; i < WINDOWS; i++) {
        steps.lowest = fmin(steps.lowest, floors[i] - floors[i - 1]);
        steps.highest = fmax(steps.highest, floors[i] - floors[i - 1]);
    }
    return steps;
}

static enum growth_verdict verdict_of(const double floors[WINDOWS], double tolerance)
{
    struct steps late = last_steps(floors, LATE_STEPS);
    double last_rise = last_steps(floors, LATE_STEPS / 2).rise;
    if (last_rise <= tolerance && late.rise <= LATE_STEPS * tolerance + late.highest)
        return floors[WINDOWS - 1] - floors[1] > LATE_STEPS * tolerance ? GROWTH_PLATEAU
                                                                        : GROWTH_CLEAN;
    bool steady = late.lowest > 0 && last_rise >= STEADY_SHARE * (late.rise - last_rise);
    return steady ? GROWTH_LEAK : GROWTH_INCONCLUSIVE;
}

struct growth growth_judge(struct series series)
{
    if (series.count < GROWTH_MIN_SAMPLES)
        return (struct growth){GROWTH_INCONCLUSIVE, NAN, NAN, NAN, NAN, NAN};
    size_t window = series.count / WINDOWS;
    double window_cycles = (double)window * series.cycles_per_sample;
    double floors[WINDOWS];
    find_floors(series, window, floors);
    double wobble = fmax(-last_steps(floors, LATE_STEPS).lowest,
                         0); /* how far the floor has been seen to fall */
    double tolerance = series.resolution + wobble;
    enum growth_verdict verdict = verdict_of(floors, tolerance);

    /* A plateau may have been reached only in the second half. */
    size_t count = verdict == GROWTH_PLATEAU ? LATE_STEPS / 2 : LATE_STEPS;
    struct steps steps = last_steps(floors, count);
    double per_window = steps.rise / (double)count;
    return (struct growth){
        .verdict = verdict,
        .per_cycle = per_window / window_cycles,
        .per_cycle_low = steps.lowest / window_cycles,
        .per_cycle_high = steps.highest / window_cycles,
        .detection_floor = (series.resolution / 2 + wobble) / window_cycles,
        .warmup_cycles = find_warmup(series, window, floors, per_window / (double)window,
                                     tolerance + steps.highest - steps.lowest),
    };
}

static struct resource *find_resource(struct leak *leak, const char *name)
{
    LIST_EACH (resource, &leak->resources)
        if (text_equal(resource->name, name) && !resource->unknown)
            return resource;
    return NULL;
}

/* Resident memory that goes away when the allocator is told to trim was free all along. */
static void excuse_retained_memory(struct leak *leak)
{
    struct resource *resident = find_resource(leak, "resident");
    const struct resource *trimmed = find_resource(leak, "trimmed");
    if (resident && trimmed && resident->growth.verdict >= GROWTH_INCONCLUSIVE &&
        trimmed->growth.verdict <= GROWTH_PLATEAU)
        resident->growth.verdict = GROWTH_RETAINED;
}

void leak_conclude(struct leak *leak)
{
    excuse_retained_memory(leak);
    const struct resource *worst = NULL;
    const struct resource *worst_bytes = NULL;
    LIST_EACH (resource, &leak->resources) {
        if (resource->unknown)
            continue;
        if (!worst || resource->growth.verdict > worst->growth.verdict)
            worst = resource;
        /* Only a leak displaces the first, which is the most exact. */
        bool displaces = worst_bytes && resource->growth.verdict == GROWTH_LEAK &&
                         worst_bytes->growth.verdict != GROWTH_LEAK;
        if (text_equal(resource->unit, "bytes") && (!worst_bytes || displaces))
            worst_bytes = resource;
    }
    leak->verdict = worst ? worst->growth.verdict : GROWTH_INCONCLUSIVE;
    leak->resource = worst ? worst->name : NULL;
    leak->bytes_per_cycle = worst_bytes ? worst_bytes->growth.per_cycle : (double)NAN;
    leak->detection_floor_bytes = worst_bytes ? worst_bytes->growth.detection_floor : (double)NAN;
}
