/* The series is cut into windows, and each stands for its lowest sample: a sawtooth or a passing
 * buffer leaves that floor alone, and a leak lifts it. A leak must lift it again and again through
 * the second half of the run, at a rate that is not dying away.
 *
 * Windows are too coarse for a leak that strikes rarely, and for a cache that has only just filled.
 * Those are told from the series' single rises, and the pauses between them. */
#include "reports/analysis/growth.h"

#include "reports/stats/slope.h"

#include <math.h>

enum { WINDOWS = 8, LATE_STEPS = 4 };

/* The last two steps must keep this share of the two before them. */
static const double STEADY_SHARE = 0.6;

/* Uneven growth of up to so many times the resolution only raises the detection floor. */
static const double SLIGHT_RESOLUTIONS = 32;

/* Of the largest step. Steps that come at random often fall between the same two samples. */
static const double EVEN_STEP_SHARE = 0.45, UNEVEN_STEP_SHARE = 0.12;

/* Growth in the first cycles is start-up, and does not make a plateau. */
static const double START_UP_CYCLES = 48;

/* A rise of more than `largest_rise` from one sample to the next is left out. */
static void find_floors(struct series series, double largest_rise, double floors[WINDOWS])
{
    size_t window = series.count / WINDOWS;
    const double *first = series.samples + series.count - WINDOWS * window;
    double left_out = 0;
    for (size_t i = 0; i < WINDOWS; i++) {
        floors[i] = INFINITY;
        for (size_t at = i * window; at < (i + 1) * window; at++) {
            if (at > 0 && first[at] - first[at - 1] > largest_rise)
                left_out += first[at] - first[at - 1];
            floors[i] = fmin(floors[i], first[at] - left_out);
        }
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

/* Growth that slows may be a cache that is filling, and growth that began late may end soon. */
static bool keeps_one_rate(const double floors[WINDOWS])
{
    const double leeway = 0.1;
    double last_rise = last_steps(floors, 2).rise;
    return fabs(floors[3] - floors[1] - last_rise) < leeway * last_rise &&
           fabs(floors[5] - floors[3] - last_rise) < leeway * last_rise;
}

/* How far the floor has been seen to fall. */
static double wobble_of(const double floors[WINDOWS])
{
    return fmax(-last_steps(floors, LATE_STEPS).lowest, 0);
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

static void call_it_a_leak(struct growth *growth, double per_cycle, double low, double high)
{
    if (growth->verdict != GROWTH_LEAK)
        growth->warmup_cycles = 0;
    growth->verdict = GROWTH_LEAK;
    growth->per_cycle = per_cycle;
    growth->per_cycle_low = low;
    growth->per_cycle_high = high;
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
        call_it_a_leak(growth, rates.rise, rates.lowest, rates.highest);
}

static struct growth guess_from_few(struct series series)
{
    struct growth growth = {.verdict = GROWTH_INCONCLUSIVE,
                            .per_cycle = NAN,
                            .per_cycle_low = NAN,
                            .per_cycle_high = NAN,
                            .detection_floor = NAN,
                            .warmup_cycles = NAN,
                            .rise = NAN,
                            .horizon_cycles = NAN,
                            .pause_cycles = NAN};
    size_t steps = series.count / 2;
    if (steps > 0)
        growth.per_cycle =
            (series.samples[series.count - 1] - series.samples[series.count - 1 - steps]) /
            ((double)steps * series.cycles_per_sample);
    return growth;
}

static struct growth judge_windows(struct series series, const double floors[WINDOWS],
                                   double tolerance)
{
    size_t window = series.count / WINDOWS;
    double window_cycles = (double)window * series.cycles_per_sample;
    enum growth_verdict verdict = verdict_of(floors, tolerance);

    /* A plateau may have been reached only in the second half. */
    size_t count = verdict == GROWTH_PLATEAU ? LATE_STEPS / 2 : LATE_STEPS;
    struct steps steps = last_steps(floors, count);
    double per_window = steps.rise / (double)count;
    double margin = slope_margin(floors + WINDOWS - 1 - count, count + 1);
    struct growth growth = {
        .verdict = verdict,
        .per_cycle = per_window / window_cycles,
        .per_cycle_low = (per_window - margin) / window_cycles,
        .per_cycle_high = (per_window + margin) / window_cycles,
        .detection_floor = (tolerance - series.resolution / 2) / window_cycles,
        .warmup_cycles = find_warmup(series, window, floors, per_window / (double)window,
                                     tolerance + steps.highest - steps.lowest),
    };
    if (verdict == GROWTH_LEAK && !(growth.per_cycle_low > 0))
        growth.verdict = GROWTH_INCONCLUSIVE;
    return growth;
}

/* A few jumps, as of a table that lists the leaked blocks, make the windows' steps uneven. If the
 * series rises steadily between them, this makes `growth` a leak. */
static void judge_between_jumps(struct series series, const double floors[WINDOWS],
                                double tolerance, struct growth *growth)
{
    double calm_floors[WINDOWS];
    find_floors(series, fmax(last_steps(floors, LATE_STEPS).lowest, tolerance), calm_floors);
    struct growth calm = judge_windows(series, calm_floors, tolerance);
    if (calm.verdict == GROWTH_LEAK)
        call_it_a_leak(growth, calm.per_cycle, calm.per_cycle_low,
                       fmax(calm.per_cycle_high, growth->per_cycle));
}

/* The rises of a whole series, of all but its first window, and of a little over its second half.
 */
struct history_of_rises {
    struct rises all, after_start, late;
    double tolerance;
};

static double cycles_in(struct series series, size_t samples)
{
    return (double)samples * series.cycles_per_sample;
}

/* The wait for the first rise is a pause too. */
static size_t longest_pause(struct rises all)
{
    return MAX_OF(all.longest_gap, all.first);
}

static bool has_stopped(struct series series, struct rises all)
{
    return all.count == 0 ||
           (all.quiet > 3 * longest_pause(all) && all.quiet >= MAX_OF(series.count / 32, 3));
}

/* The last tooth of a sawtooth has not fallen yet, but is not much higher than those before it. */
static bool may_be_a_tooth(struct series series, struct rises rises)
{
    return rises.total <= 2 * series_largest_fall(series);
}

/* The rises after the first window that are at least so large a share of the largest. Smaller ones
 * are taken as noise. There are none unless all stand well clear of that noise. */
static struct rises find_steps(struct series series, const struct history_of_rises *rises,
                               double share)
{
    double noise = fmax(rises->tolerance, share * rises->after_start.largest / 2);
    struct rises steps = rises_find(series, series.count / WINDOWS, noise);
    return steps.smallest >= 2 * noise && !may_be_a_tooth(series, steps) ? steps
                                                                         : (struct rises){0};
}

/* Whether the steps come at one interval, and the next is not overdue. Two steps always have one
 * interval, so the wait for the first must match it. */
static bool is_periodic(struct rises steps)
{
    size_t shortest =
        steps.count == 2 ? MIN_OF(steps.first, steps.shortest_gap) : steps.shortest_gap;
    return steps.count >= 2 && 2 * steps.longest_gap <= 3 * shortest + 2 &&
           2 * steps.quiet <= 3 * steps.longest_gap;
}

/* Whether many steps come at random, and as often at the end as before. */
static bool is_frequent(struct series series, struct rises steps)
{
    enum { LEAST_STEPS = 12 };
    if (series.is_noisy || steps.count < LEAST_STEPS)
        return false;
    struct rises last_third = rises_find(series, 2 * series.count / 3, steps.smallest / 2);
    return steps.quiet <= steps.longest_gap && 4 * last_third.count >= steps.count &&
           4 * last_third.total >= steps.total;
}

/* A leak that strikes now and then makes a staircase. Steps at random are a Poisson process. */
static void judge_staircase(struct series series, const struct history_of_rises *rises,
                            struct growth *growth)
{
    enum { LEAST_PERIODIC_RISES = 4 };
    struct rises steps = find_steps(series, rises, EVEN_STEP_SHARE);
    bool periodic = steps.count >= LEAST_PERIODIC_RISES && is_periodic(steps);
    if (!periodic)
        steps = find_steps(series, rises, UNEVEN_STEP_SHARE);
    if (!periodic && !is_frequent(series, steps))
        return;
    size_t span = steps.last - steps.first;
    if (span < series.count / 3)
        return;
    double rate = (steps.total - steps.first_size) / cycles_in(series, span);
    double margin = periodic ? (double)(steps.longest_gap - steps.shortest_gap + 1) / (double)span
                             : slope_random_margin(steps.count);
    call_it_a_leak(growth, rate, rate * (1 - margin), rate * (1 + margin));
}

/* Whether growth that is no clear leak is too regular, or too large and too frequent, to be let
 * pass. A few uneven steps are common: a table is rehashed, or a thread needs one more stack. */
static bool leaves_doubt(struct series series, const struct history_of_rises *rises,
                         enum growth_verdict of_windows)
{
    enum { LEAST_LATE_RISES = 4 };
    if (!series.is_noisy && is_periodic(find_steps(series, rises, EVEN_STEP_SHARE)))
        return true;
    struct rises late = rises_find(series, 3 * series.count / WINDOWS,
                                   fmax(rises->tolerance, UNEVEN_STEP_SHARE * rises->late.largest));
    bool goes_on =
        of_windows == GROWTH_INCONCLUSIVE || (!series.is_noisy && late.quiet <= late.longest_gap);
    struct rises last_third = rises_find(series, 2 * series.count / 3, rises->tolerance);
    bool dies_away = rises->all.quiet > 0 && 4 * last_third.total < late.total;
    return goes_on && !dies_away && !may_be_a_tooth(series, late) &&
           late.count >= LEAST_LATE_RISES && late.total > SLIGHT_RESOLUTIONS * series.resolution;
}

/* The most that a leak which strikes at random may lose a cycle, if these are all of its strikes.
 */
static double highest_random_rate(struct series series, struct rises rises)
{
    if (rises.count == 0)
        return 0;
    double mean_size = rises.total / (double)rises.count;
    return slope_most_random_events(rises.count) * mean_size / cycles_in(series, series.count);
}

/* Rises that have not stopped may be a rare leak. The floor is raised to cover that. */
static void call_it_level(struct series series, const struct history_of_rises *rises,
                          struct growth *growth)
{
    size_t start_up = (size_t)ceil(
        fmin(START_UP_CYCLES / series.cycles_per_sample, (double)series.count / WINDOWS));
    struct rises grown = rises_find(series, start_up + 1, rises->tolerance);
    /* A single early step is start-up too, as when an interpreter enlarges a table once. */
    bool is_early_step = grown.count == 1 && rises->after_start.count == 0;
    bool has_grown = grown.total > LATE_STEPS * rises->tolerance && !is_early_step;
    growth->verdict = has_grown ? GROWTH_PLATEAU : GROWTH_CLEAN;
    growth->horizon_cycles = cycles_in(series, series.count / 2);
    if (!has_stopped(series, rises->all)) {
        growth->detection_floor = fmax(fmax(growth->detection_floor, growth->per_cycle),
                                       2 * rises->late.total / growth->horizon_cycles);
        growth->detection_floor = fmax(growth->detection_floor, highest_random_rate(series, grown));
        growth->is_rising = rises->late.count > 0;
    } else if (rises->late.count) {
        double quiet_cycles = cycles_in(series, rises->all.quiet);
        growth->per_cycle = growth->per_cycle_low = 0;
        growth->detection_floor = fmax(growth->detection_floor, rises->tolerance / quiet_cycles);
        growth->per_cycle_high = growth->detection_floor;
        growth->warmup_cycles = cycles_in(series, rises->all.last);
        growth->horizon_cycles = fmin(growth->horizon_cycles, quiet_cycles);
        growth->is_rising = rises->all.quiet < series.count / 4;
    }
}

struct growth growth_judge(struct series series)
{
    if (series.count < WINDOWS)
        return guess_from_few(series);
    double floors[WINDOWS];
    find_floors(series, INFINITY, floors);
    double tolerance = series.resolution + wobble_of(floors);
    struct history_of_rises rises = {
        .all = rises_find(series, 0, tolerance),
        .after_start = rises_find(series, series.count / WINDOWS, tolerance),
        .late = rises_find(series, 3 * series.count / WINDOWS, tolerance),
        .tolerance = tolerance};
    struct growth growth = judge_windows(series, floors, tolerance);
    enum growth_verdict of_windows = growth.verdict;
    growth.rise = series_final_level(series) - series.samples[0];
    growth.pause_cycles = cycles_in(series, MAX_OF(longest_pause(rises.all), 1) - 1);
    if (has_stopped(series, rises.all)) {
        call_it_level(series, &rises, &growth);
        return growth;
    }
    if (growth.verdict != GROWTH_LEAK || rises.after_start.shortest_gap > 1)
        judge_staircase(series, &rises, &growth);
    if (growth.verdict != GROWTH_LEAK)
        judge_doublings(series, tolerance, &growth);
    if (growth.verdict != GROWTH_LEAK)
        judge_between_jumps(series, floors, tolerance, &growth);
    growth.horizon_cycles = cycles_in(series, MIN_OF(3 * series.count / 4, rises.all.last - 1));
    growth.is_steady = growth.verdict == GROWTH_LEAK && keeps_one_rate(floors);
    if (growth.verdict == GROWTH_LEAK)
        return growth;
    if (leaves_doubt(series, &rises, of_windows))
        growth.verdict = GROWTH_INCONCLUSIVE;
    else
        call_it_level(series, &rises, &growth);
    return growth;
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
    find_floors(series, INFINITY, floors);
    struct steps late = last_steps(floors, LATE_STEPS);
    double last_rise = last_steps(floors, LATE_STEPS / 2).rise;
    bool rises =
        late.lowest > 0 && last_rise > series.resolution && last_rise >= least_share * late.rise;
    double rate = late.rise / (LATE_STEPS * (double)window * series.cycles_per_sample);
    return rises && isfinite(rate) ? rate : 0;
}
