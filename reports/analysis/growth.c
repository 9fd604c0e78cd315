/* The series is cut into windows, and each stands for its lowest sample: a sawtooth or a passing
 * buffer leaves that floor alone, and a leak lifts it. A leak must lift it again and again through
 * the second half of the run, at a rate that is not dying away. */
#include "reports/analysis/growth.h"

#include "reports/result/text.h"

#include <math.h>

enum { WINDOWS = 8, LATE_STEPS = 4, FIRST_LATE = WINDOWS - 1 - LATE_STEPS };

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

struct growth growth_judge(struct series series)
{
    struct growth growth = {GROWTH_INCONCLUSIVE, NAN, NAN, NAN, NAN, NAN};
    if (series.count < GROWTH_MIN_SAMPLES)
        return growth;
    size_t window = series.count / WINDOWS;
    double floors[WINDOWS];
    find_floors(series, window, floors);
    const double *late = floors + FIRST_LATE;
    double lowest_step = INFINITY;
    double highest_step = -INFINITY;
    for (size_t i = 0; i < LATE_STEPS; i++) {
        lowest_step = fmin(lowest_step, late[i + 1] - late[i]);
        highest_step = fmax(highest_step, late[i + 1] - late[i]);
    }
    double window_cycles = (double)window * series.cycles_per_sample;
    double rise = late[LATE_STEPS] - late[0];
    double last_rise = late[LATE_STEPS] - late[LATE_STEPS / 2];
    double wobble = fmax(-lowest_step, 0); /* how far the floor has been seen to fall */
    double tolerance = series.resolution + wobble;

    growth.per_cycle = rise / (LATE_STEPS * window_cycles);
    growth.per_cycle_low = lowest_step / window_cycles;
    growth.per_cycle_high = highest_step / window_cycles;
    growth.detection_floor = (series.resolution / 2 + wobble) / window_cycles;
    growth.warmup_cycles = find_warmup(series, window, floors, rise / LATE_STEPS / (double)window,
                                       tolerance + highest_step - lowest_step);
    if (last_rise <= tolerance && rise <= LATE_STEPS * tolerance + highest_step)
        growth.verdict =
            late[LATE_STEPS] - floors[1] > LATE_STEPS * tolerance ? GROWTH_PLATEAU : GROWTH_CLEAN;
    else if (lowest_step > 0 && last_rise >= STEADY_SHARE * (rise - last_rise))
        growth.verdict = GROWTH_LEAK;
    return growth;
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
