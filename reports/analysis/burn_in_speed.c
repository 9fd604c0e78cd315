#include "reports/analysis/burn_in.h"
#include "reports/stats/summary.h"

#include <math.h>
#include <stdlib.h>

/* The first moment pays for compiling and for first touches, and is left out. */
enum { FIRST_JUDGED = 1, PARTS = 5, FEWEST_IN_A_PART = 3, MOST_IN_OPENING = 10 };

/* A moment lasts at least this share of the run's age. */
static const double MOMENT_SHARE = 1.0 / 200;

static const double FALLEN_CLOCK_SHARE = 0.95;

#define MEMBER(name) offsetof(struct burn_moment, name)

double burn_moment_member(const struct burn_moment *moment, size_t member)
{
    return *(const double *)(const void *)((const char *)moment + member);
}

/* All zeros is an empty mean. */
struct mean {
    double sum, weight;
};

static void mean_add(struct mean *mean, double value, double weight)
{
    if (isnan(value) || !(weight > 0))
        return;
    mean->sum += value * weight;
    mean->weight += weight;
}

static double mean_of(struct mean mean)
{
    return mean.weight > 0 ? mean.sum / mean.weight : (double)NAN;
}

static double blend(const struct burn_moment *a, const struct burn_moment *b, size_t member)
{
    struct mean mean = {0};
    mean_add(&mean, burn_moment_member(a, member), a->seconds);
    mean_add(&mean, burn_moment_member(b, member), b->seconds);
    return mean_of(mean);
}

void burn_in_add_moment(struct burn_in *burn_in, const struct burn_moment *moment,
                        struct error *error)
{
    size_t count = burn_in->moments.count;
    struct burn_moment *last = count ? &burn_in->moments.items[count - 1] : NULL;
    if (!last || last->seconds >= MOMENT_SHARE * last->at_s) {
        struct burn_moment *added = LIST_ADD(&burn_in->moments, error);
        if (added)
            *added = *moment;
        return;
    }
    *last = (struct burn_moment){.at_s = moment->at_s,
                                 .seconds = last->seconds + moment->seconds,
                                 .trees_per_s = blend(last, moment, MEMBER(trees_per_s)),
                                 .clock_mhz = blend(last, moment, MEMBER(clock_mhz)),
                                 .celsius = blend(last, moment, MEMBER(celsius)),
                                 .watts = blend(last, moment, MEMBER(watts)),
                                 .throttled_share = blend(last, moment, MEMBER(throttled_share)),
                                 .throttling = text_or(moment->throttling, last->throttling)};
}

static double median_of(const struct burn_moment *moments, size_t count, size_t member,
                        struct error *error)
{
    double *values = allocate(count + 1, sizeof *values, error);
    size_t known = 0;
    for (size_t i = 0; values && i < count; i++)
        if (!isnan(burn_moment_member(&moments[i], member)))
            values[known++] = burn_moment_member(&moments[i], member);
    if (known > 0)
        sort_values(values, known);
    double median = quantile_of(values, known, 0.5);
    free(values);
    return median;
}

static void add_means(const struct burn_in *burn_in, struct burn_speed *speed)
{
    struct mean trees = {0};
    struct mean clock = {0};
    struct mean watts = {0};
    LIST_EACH (moment, &burn_in->moments) {
        mean_add(&trees, moment->trees_per_s, moment->seconds);
        mean_add(&clock, moment->clock_mhz, moment->seconds);
        mean_add(&watts, moment->watts, moment->seconds);
        speed->highest_celsius = fmax(speed->highest_celsius, moment->celsius);
    }
    speed->mean_trees_per_s = mean_of(trees);
    speed->mean_clock_mhz = mean_of(clock);
    speed->mean_watts = mean_of(watts);
}

/* One or two such moments may be a reading that fell between two trainings. */
static void add_held(const struct burn_moment *moments, size_t count, struct burn_speed *speed)
{
    struct mean trees = {0};
    struct mean clock = {0};
    struct burn_speed held = *speed;
    size_t held_moments = 0;
    for (const struct burn_moment *moment = moments; moment < moments + count; moment++) {
        bool has_fallen = moment->clock_mhz < FALLEN_CLOCK_SHARE * speed->opening_clock_mhz;
        double seconds = moment->seconds * (has_fallen ? 1 : moment->throttled_share);
        if (!(seconds > 0))
            continue;
        held_moments++;
        held.held_from_s = fmin(held.held_from_s, moment->at_s - moment->seconds);
        held.held_s += seconds;
        held.held_celsius = fmax(held.held_celsius, moment->celsius);
        held.held_by = text_or(moment->throttling, held.held_by);
        mean_add(&trees, moment->trees_per_s, seconds);
        mean_add(&clock, moment->clock_mhz, seconds);
    }
    held.held_trees_per_s = mean_of(trees);
    held.held_clock_mhz = mean_of(clock);
    if (held_moments >= FEWEST_IN_A_PART)
        *speed = held;
}

struct burn_speed burn_in_speed(const struct burn_in *burn_in, struct error *error)
{
    struct burn_speed speed = {.opening_trees_per_s = NAN,
                               .opening_clock_mhz = NAN,
                               .highest_celsius = NAN,
                               .last_trees_per_s = NAN,
                               .slowest_trees_per_s = NAN,
                               .held_from_s = NAN,
                               .held_trees_per_s = NAN,
                               .held_clock_mhz = NAN,
                               .held_celsius = NAN};
    add_means(burn_in, &speed);
    if (burn_in->moments.count < FIRST_JUDGED + PARTS * FEWEST_IN_A_PART)
        return speed;
    const struct burn_moment *moments = burn_in->moments.items + FIRST_JUDGED;
    size_t count = burn_in->moments.count - FIRST_JUDGED;
    size_t opening = MIN_OF(count / PARTS, MOST_IN_OPENING);
    speed.opening_trees_per_s = median_of(moments, opening, MEMBER(trees_per_s), error);
    speed.opening_clock_mhz = median_of(moments, opening, MEMBER(clock_mhz), error);
    speed.was_held_from_the_start = median_of(moments, opening, MEMBER(throttled_share), error) > 0;
    for (size_t part = 1; part <= PARTS; part++) {
        size_t first = count * (part - 1) / PARTS;
        speed.last_trees_per_s =
            median_of(moments + first, count * part / PARTS - first, MEMBER(trees_per_s), error);
        speed.slowest_trees_per_s = fmin(speed.slowest_trees_per_s, speed.last_trees_per_s);
    }
    add_held(moments, count, &speed);
    return speed;
}
