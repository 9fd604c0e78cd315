#include "reports/compare/drift.h"

#include "reports/compare/hardware.h"
#include "reports/stats/summary.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>

/* What differs between runs that each look steady. A processor's clock moves with its heat, and a
 * guest also shares that clock and the caches with neighbours that it cannot see. Their load moved
 * the clock of an AMD EPYC by a fifth within minutes. */
static const struct host_kind {
    double offset, clock, neighbours;
} own_host = {.offset = 0.03, .clock = 0.05, .neighbours = 0},
  shared_host = {.offset = 0.1, .clock = 0.2, .neighbours = 0.8};

/* A shared machine is only ever slowed, never sped up. So the level of the controls is taken near
 * their fastest. */
static const double LEVEL_QUANTILE = 0.1;

enum control_kind { COMPUTE, MEMORY, THREADS, CHAIN, MEAN_OF_THREE };

static double log_time(const struct control *control, enum control_kind kind)
{
    const double times[] = {[COMPUTE] = control->compute_s,
                            [MEMORY] = control->memory_s,
                            [THREADS] = control->threads_s,
                            [CHAIN] = control->chain_s,
                            [MEAN_OF_THREE] =
                                cbrt(control->compute_s * control->memory_s * control->threads_s)};
    return log(times[kind]);
}

/* All are NaN if no control has that time. */
struct series {
    double level;
    double usual, range; /* above the level */
};

static struct series series_of(const struct result *results, size_t count, enum control_kind kind,
                               struct error *error)
{
    number_list logs = {0};
    for (const struct result *result = results; result < results + count; result++)
        LIST_EACH (control, &result->controls) {
            double value = log_time(control, kind);
            double *added = isfinite(value) ? LIST_ADD(&logs, error) : NULL;
            if (added)
                *added = value;
        }
    sort_values(logs.items, logs.count);
    double level = quantile_of(logs.items, logs.count, LEVEL_QUANTILE);
    double range = quantile_of(logs.items, logs.count, 1 - LEVEL_QUANTILE) - level;
    double usual = quantile_of(logs.items, logs.count, 0.5) - level;
    free(logs.items);
    return (struct series){.level = level, .usual = usual, .range = range};
}

double drift_level(const struct result *result, size_t member_offset, struct error *error)
{
    enum { LEAST_CONTROLS = 5 };
    double *times = allocate(result->controls.count + 1, sizeof *times, error);
    size_t count = 0;
    for (size_t i = 0; times && i < result->controls.count; i++) {
        memcpy(&times[count], (const char *)&result->controls.items[i] + member_offset,
               sizeof *times);
        count += times[count] > 0;
    }
    sort_values(times, count);
    double level = log(quantile_of(times, count, LEVEL_QUANTILE));
    free(times);
    return count < LEAST_CONTROLS ? (double)NAN : level;
}

struct shift {
    double size, variation;
};

struct sides {
    const struct result *baselines;
    size_t count;
    const struct result *after;
};

static struct shift shift_of(struct sides sides, enum control_kind kind, struct error *error)
{
    struct series then = series_of(sides.baselines, sides.count, kind, error);
    struct series now = series_of(sides.after, 1, kind, error);
    return (struct shift){.size = now.level - then.level, .variation = fmax(then.range, now.range)};
}

/* The part of a shift that is beyond its variation. */
static double sure_part(struct shift shift, double least_variation)
{
    double variation = fmax(shift.variation, least_variation);
    return copysign(fmax(fabs(shift.size) - variation, 0), shift.size);
}

/* The chain feels no neighbour. Older results lack it, so there the control that surely changed
 * least stands in for it. */
static struct shift machine_shift(struct sides sides, double least_variation, struct error *error)
{
    struct shift least = shift_of(sides, CHAIN, error);
    if (!isnan(least.size))
        return least;
    least = shift_of(sides, COMPUTE, error);
    for (enum control_kind kind = MEMORY; kind <= THREADS; kind++) {
        struct shift shift = shift_of(sides, kind, error);
        if (shift.size * least.size <= 0)
            return (struct shift){0};
        if (fabs(sure_part(shift, least_variation)) < fabs(sure_part(least, least_variation)))
            least = shift;
    }
    return least;
}

static double mean_load(const struct result *results, size_t count)
{
    double load = 0;
    double seconds = 0;
    for (const struct result *result = results; result < results + count; result++)
        for (size_t i = 1; i < result->controls.count; i++) {
            const struct control *control = &result->controls.items[i];
            double gap_s = control->at_s - result->controls.items[i - 1].at_s;
            if (control->other_load_cpus >= 0) {
                load += control->other_load_cpus * gap_s;
                seconds += gap_s;
            }
        }
    return seconds > 0 ? load / seconds : 0;
}

struct drift drift_between(const struct result *baselines, size_t count, const struct result *after,
                           struct error *error)
{
    const double normal_deciles = 2.563;
    struct sides sides = {.baselines = baselines, .count = count, .after = after};
    bool is_own = text_equal(fact_text(&after->environment, "os.hypervisor"), "none");
    const struct host_kind *host = is_own ? &own_host : &shared_host;
    struct drift drift = {.least_offset = host->offset,
                          .load_before = mean_load(baselines, count),
                          .load_after = mean_load(after, 1)};
    struct shift all = shift_of(sides, MEAN_OF_THREE, error);
    /* Another processor is expected to take another time over the controls. */
    if (isnan(all.size) || hardware_other_processor(&baselines[count - 1], after))
        return drift;
    struct shift machine = machine_shift(sides, host->clock, error);
    drift.controls = all.size;
    drift.machine = machine.size;
    drift.machine_sure = sure_part(machine, host->clock);
    drift.spell_before = series_of(baselines, count, MEAN_OF_THREE, error).usual;
    drift.spell_after = series_of(after, 1, MEAN_OF_THREE, error).usual;
    drift.spread = all.variation / normal_deciles;
    /* A neighbour may take only the memory's bandwidth, and a large table feels that in full. */
    double of_machine = drift.machine_sure == 0 ? 0 : drift.machine;
    double further = all.size - of_machine;
    double in_memory = shift_of(sides, MEMORY, error).size - of_machine;
    if (fabs(in_memory) > fabs(further))
        further = in_memory;
    drift.most_by_neighbours = fmax(all.variation, host->neighbours);
    drift.neighbours = copysign(fmin(fabs(further), drift.most_by_neighbours), further);
    return drift;
}

/* Threads that wait for each other can lose any amount to a busy neighbour. */
static bool is_crowded(const struct result *result, double load, double other_load,
                       unsigned threads)
{
    const double busy_cpus = 0.4;
    return load - other_load >= busy_cpus &&
           load + threads >= fact_number(&result->environment, "cpu.allowed_threads") + busy_cpus;
}

bool drift_crowds_after(const struct drift *drift, const struct result *after, unsigned threads)
{
    return is_crowded(after, drift->load_after, drift->load_before, threads);
}

bool drift_crowds_before(const struct drift *drift, const struct result *before, unsigned threads)
{
    return is_crowded(before, drift->load_before, drift->load_after, threads);
}
