/* The series is cut into windows, and each stands for its lowest sample: a sawtooth or a passing
 * buffer leaves that floor alone, and a leak lifts it. A leak must lift it again and again through
 * the second half of the run, at a rate that is not dying away. */
#include "reports/analysis/growth.h"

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
    struct steps steps = {.rise = floors[WINDOWS - 1] - floors[WINDOWS - 1 - count],
                          .lowest = INFINITY,
                          .highest = -INFINITY};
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

/* How far the floor has been seen to fall. */
static double wobble_of(const double floors[WINDOWS])
{
    return fmax(-last_steps(floors, LATE_STEPS).lowest, 0);
}

/* Half the width of Student's 95% interval for the mean of the last few steps. */
static double margin_of(const double floors[WINDOWS], size_t count)
{
    static const double t[] = {[2] = 12.706, [4] = 3.182};
    double mean = last_steps(floors, count).rise / (double)count;
    double squares = 0;
    for (size_t i = WINDOWS - count; i < WINDOWS; i++)
        squares += pow(floors[i] - floors[i - 1] - mean, 2);
    return t[count] * sqrt(squares / (double)(count * (count - 1)));
}

static double floor_before(struct series series, size_t end)
{
    double floor = INFINITY;
    for (size_t at = end - end / WINDOWS; at < end; at++)
        floor = fmin(floor, series.samples[at]);
    return floor;
}

static double largest_late_jump(struct series series)
{
    double jump = 0;
    for (size_t at = series.count / 2 - series.count / (2 * (size_t)WINDOWS); at < series.count;
         at++)
        jump = fmax(jump, series.samples[at] - series.samples[at - 1]);
    return jump;
}

/* An array that doubles whenever it is full is flat for ever longer, yet grows at one rate in every
 * doubling of the cycles. If the series does that, this makes `growth` a leak. */
static void judge_doublings(struct series series, double tolerance, struct growth *growth)
{
    enum { DOUBLINGS = 4, LEAST_SAMPLES = 2 * WINDOWS << DOUBLINGS };
    const double alike = 3;
    if (series.count < LEAST_SAMPLES)
        return;
    struct steps rates = {.rise = 0, .lowest = INFINITY, .highest = -INFINITY};
    for (size_t i = 0, end = series.count; i < DOUBLINGS; i++, end /= 2) {
        double rise = floor_before(series, end) - floor_before(series, end / 2);
        double rate = 2 * rise / (double)end / series.cycles_per_sample;
        if (rise <= LATE_STEPS * tolerance || (i == 0 && largest_late_jump(series) < rise / alike))
            return;
        rates = (struct steps){.rise = rates.rise + rate / DOUBLINGS,
                               .lowest = fmin(rates.lowest, rate),
                               .highest = fmax(rates.highest, rate)};
    }
    if (rates.highest <= alike * rates.lowest)
        *growth = (struct growth){.verdict = GROWTH_LEAK,
                                  .per_cycle = rates.rise,
                                  .per_cycle_low = rates.lowest,
                                  .per_cycle_high = rates.highest,
                                  .detection_floor = growth->detection_floor,
                                  .warmup_cycles = 0};
}

static struct growth guess_from_few(struct series series)
{
    struct growth growth = {.verdict = GROWTH_INCONCLUSIVE,
                            .per_cycle = NAN,
                            .per_cycle_low = NAN,
                            .per_cycle_high = NAN,
                            .detection_floor = NAN,
                            .warmup_cycles = NAN};
    size_t steps = series.count / 2;
    if (steps > 0)
        growth.per_cycle =
            (series.samples[series.count - 1] - series.samples[series.count - 1 - steps]) /
            ((double)steps * series.cycles_per_sample);
    return growth;
}

struct growth growth_judge(struct series series)
{
    if (series.count < WINDOWS)
        return guess_from_few(series);
    size_t window = series.count / WINDOWS;
    double window_cycles = (double)window * series.cycles_per_sample;
    double floors[WINDOWS];
    find_floors(series, window, floors);
    double tolerance = series.resolution + wobble_of(floors);
    enum growth_verdict verdict = verdict_of(floors, tolerance);

    /* A plateau may have been reached only in the second half. */
    size_t count = verdict == GROWTH_PLATEAU ? LATE_STEPS / 2 : LATE_STEPS;
    struct steps steps = last_steps(floors, count);
    double per_window = steps.rise / (double)count;
    double unseen = tolerance - series.resolution / 2;
    struct growth growth = {
        .verdict = verdict,
        .per_cycle = per_window / window_cycles,
        .per_cycle_low = (per_window - margin_of(floors, count)) / window_cycles,
        .per_cycle_high = (per_window + margin_of(floors, count)) / window_cycles,
        .detection_floor =
            (verdict <= GROWTH_PLATEAU ? fmax(unseen, per_window) : unseen) / window_cycles,
        .warmup_cycles = find_warmup(series, window, floors, per_window / (double)window,
                                     tolerance + steps.highest - steps.lowest),
    };
    if (verdict == GROWTH_LEAK && !(growth.per_cycle_low > 0))
        growth.verdict = GROWTH_INCONCLUSIVE;
    if (growth.verdict != GROWTH_LEAK)
        judge_doublings(series, tolerance, &growth);
    return growth;
}

bool growth_is_flat(struct series series)
{
    double floors[WINDOWS];
    if (series.count < WINDOWS)
        return false;
    find_floors(series, series.count / WINDOWS, floors);
    return floors[WINDOWS - 1] - floors[WINDOWS / 2 - 2] <=
           2 * (series.resolution + wobble_of(floors));
}

double growth_to_the_end(struct series series)
{
    const double least_share = 0.25;
    double floors[WINDOWS];
    if (series.count < 4 * (size_t)WINDOWS)
        return 0;
    /* A program frees its memory on its way out, which can take a while. */
    size_t peak = series.count - 1;
    for (size_t at = series.count - series.count / WINDOWS; at < series.count; at++)
        if (series.samples[at] > series.samples[peak])
            peak = at;
    series.count = peak + 1;
    size_t window = series.count / WINDOWS;
    find_floors(series, window, floors);
    struct steps late = last_steps(floors, LATE_STEPS);
    double last_rise = last_steps(floors, LATE_STEPS / 2).rise;
    bool rises =
        late.lowest > 0 && last_rise > series.resolution && last_rise >= least_share * late.rise;
    double rate = late.rise / (LATE_STEPS * (double)window * series.cycles_per_sample);
    return rises && isfinite(rate) ? rate : 0;
}
