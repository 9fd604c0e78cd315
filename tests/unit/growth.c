#include "reports/analysis/growth.h"
#include "reports/analysis/leaks.h"
#include "tests/support/tables.h"

#include <criterion/criterion.h>
#include <math.h>

enum { CYCLES = 256 };

struct shape {
    double per_cycle, first_cycle, rises_until, sawtooth, noise;
};

static struct growth judge(struct shape shape, uint64_t seed)
{
    double samples[CYCLES];
    for (int i = 0; i < CYCLES; i++)
        samples[i] = 1e6 +
                     shape.per_cycle * fmin(i, shape.rises_until ? shape.rises_until : CYCLES) +
                     (i > 0 ? shape.first_cycle : 0) + shape.sawtooth * (i % 7) +
                     shape.noise * floor(4 * random_share(&seed));
    return growth_judge((struct series){samples, CYCLES, 1, 128, false});
}

Test(growth, a_leak_just_over_the_floor_is_found)
{
    double floor = judge((struct shape){0}, 1).detection_floor;
    cr_assert_eq(judge((struct shape){.per_cycle = 1.1 * floor}, 1).verdict, GROWTH_LEAK);
}

Test(growth, warm_up_sawtooth_and_noise_are_clean)
{
    for (uint64_t seed = 0; seed < 300; seed++) {
        struct shape shape = {
            .first_cycle = 4e8, .sawtooth = 1e6 * (double)(seed % 2), .noise = 5000};
        cr_assert_neq(judge(shape, seed).verdict, GROWTH_LEAK, "seed %d", (int)seed);
    }
    cr_assert_eq(judge((struct shape){.first_cycle = 4e8, .sawtooth = 1e6}, 1).verdict,
                 GROWTH_CLEAN);
}

static enum growth_verdict verdict_with_one_step_at(int step)
{
    double samples[CYCLES];
    for (int i = 0; i < CYCLES; i++)
        samples[i] = i < step ? 1e6 : 1e6 + 36864;
    return growth_judge((struct series){samples, CYCLES, 32, 128, false}).verdict;
}

Test(growth, one_early_step_is_clean_and_a_later_one_is_a_plateau)
{
    cr_expect_eq(verdict_with_one_step_at(4), GROWTH_CLEAN);
    cr_expect_eq(verdict_with_one_step_at(64), GROWTH_PLATEAU);
}

Test(growth, the_last_tooth_of_a_long_sawtooth_is_no_leak)
{
    double samples[CYCLES];
    for (int period = 3; period < CYCLES / 4; period++)
        for (int phase = 0; phase < period; phase++) {
            for (int i = 0; i < CYCLES; i++)
                samples[i] = 3000 * ((i + phase) % period);
            cr_assert_leq(growth_judge((struct series){samples, CYCLES, 1, 128, false}).verdict,
                          GROWTH_PLATEAU, "%d, %d", period, phase);
        }
}

Test(growth, a_rise_that_ends_is_never_a_leak)
{
    struct growth growth = judge((struct shape){.per_cycle = 5e5, .rises_until = 120}, 1);
    cr_assert(growth.verdict == GROWTH_PLATEAU && growth.warmup_cycles >= 80 &&
              growth.warmup_cycles <= 128);
    for (int until = 10; until < 190; until += 7)
        cr_assert_neq(judge((struct shape){.per_cycle = 5e5, .rises_until = until}, 1).verdict,
                      GROWTH_LEAK, "%d", until);
}

Test(growth, an_array_that_doubles_is_a_leak_and_slowing_growth_is_not)
{
    enum { LONG = 1024 };
    double doubling[LONG];
    double slowing[LONG];
    for (int shift = 0; shift < 10; shift++) {
        for (int i = 0; i < LONG; i++) {
            doubling[i] = 1000 * exp2(ceil(log2((i + 1) * (1 + shift / 10.0))));
            slowing[i] = 1e5 * floor(log2(i + 1));
        }
        struct growth growth = growth_judge((struct series){doubling, LONG, 1, 128, false});
        cr_assert(growth.verdict == GROWTH_LEAK && growth.per_cycle > 700 &&
                      growth.per_cycle < 3000,
                  "%d: %g", shift, growth.per_cycle);
        cr_assert_neq(growth_judge((struct series){slowing, LONG, 1, 128, false}).verdict,
                      GROWTH_LEAK);
    }
}

/* PoCL 3.1 loses a block in each build, and lists those blocks in a table that doubles. */
Test(growth, jumps_do_not_hide_a_steady_leak_or_make_one_of_a_cache)
{
    enum { LONG = 1024 };
    double leak[LONG];
    double one_jump[LONG];
    double cache[LONG];
    for (int count = 48; count <= LONG; count += 16) {
        for (int i = 0; i < count; i++) {
            double table = 130 * 11 * exp2(floor(log2(i / 11.0 + 1)));
            leak[i] = 32 * i + table;
            one_jump[i] = 32 * i + (i > count / 2 ? 1e6 : 0);
            cache[i] = 32 * fmin(i, count / 2.0) + (i > 3 * count / 4 ? 1e6 : 0);
        }
        struct series series = {leak, (size_t)count, 1, 128, false};
        struct growth growth = growth_judge(series);
        cr_assert(growth.verdict == GROWTH_LEAK && growth.per_cycle > 20, "%d", count);
        series.samples = one_jump;
        growth = growth_judge(series);
        cr_assert(growth.verdict == GROWTH_LEAK && fabs(growth.per_cycle - 32) < 4, "%d", count);
        series.samples = cache;
        cr_assert_neq(growth_judge(series).verdict, GROWTH_LEAK, "%d", count);
    }
}

Test(growth, only_a_leak_at_one_rate_is_steady)
{
    enum { COUNT = 256 };
    double even[COUNT];
    double slowing[COUNT];
    double late[COUNT];
    for (int i = 0; i < COUNT; i++) {
        even[i] = 1e4 * i + (i < 10 ? 0 : 1e6);
        slowing[i] = 1e7 * (1 - exp(-i / 700.0));
        late[i] = 1e4 * fmax(i - 100, 0);
    }
    cr_expect(growth_judge((struct series){even, COUNT, 1, 128, false}).is_steady);
    cr_expect_not(growth_judge((struct series){slowing, COUNT, 1, 128, false}).is_steady);
    cr_expect_not(growth_judge((struct series){late, COUNT, 1, 128, false}).is_steady);
}

Test(growth, the_interval_holds_the_true_rate)
{
    int held = 0;
    for (uint64_t seed = 0; seed < 200; seed++) {
        struct growth growth = judge((struct shape){.per_cycle = 300, .noise = 5000}, seed);
        held += growth.per_cycle_low <= 300 && 300 <= growth.per_cycle_high;
    }
    cr_assert_geq(held, 190);
}

Test(growth, a_program_grows_to_its_end_at_any_pace_and_through_its_exit)
{
    enum { COUNT = 84 };
    double uneven[COUNT] = {0};
    double levelled[COUNT] = {0};
    double slowing[COUNT] = {0};
    for (size_t i = 1; i < COUNT; i++) {
        uneven[i] = i >= 80 ? 0 : uneven[i - 1] + (i / 10 % 2 ? 10 : 30);
        levelled[i] = 20 * fmin((double)i, 55);
        slowing[i] = 2000 * (1 - exp(-(double)i / 15));
    }
    cr_assert_float_eq(growth_to_the_end((struct series){uneven, COUNT, 1, 5, false}), 20, 1e-9);
    cr_assert_eq(growth_to_the_end((struct series){levelled, COUNT, 1, 5, false}), 0);
    cr_assert_eq(growth_to_the_end((struct series){slowing, COUNT, 1, 5, false}), 0);
}

Test(growth, the_allocator_s_overhead_is_taken_off_but_never_below_nothing)
{
    struct resource heap = {
        .blocks_per_cycle = 1,
        .growth = {
            .verdict = GROWTH_LEAK, .per_cycle = 34, .per_cycle_low = 11, .per_cycle_high = 57}};
    struct growth net = resource_net_growth(&heap);
    cr_assert(net.per_cycle == 18 && net.per_cycle_low == 0 && net.per_cycle_high == 49);
}

enum { RUN = 400 };

/* Steps of 1000 at the cycles for which `strikes` holds, over a heap that wobbles. */
static struct growth judge_steps(bool (*strikes)(int cycle, int parameter), int parameter)
{
    double samples[RUN];
    double level = 1e6;
    uint64_t seed = (uint64_t)parameter;
    for (int i = 0; i < RUN; i++) {
        level += strikes(i + 1, parameter) ? 1000 : 0;
        samples[i] = level + 16 * floor(8 * random_share(&seed));
    }
    return growth_judge((struct series){samples, RUN, 1, 128, false});
}

static bool every(int cycle, int period)
{
    return cycle % period == 0;
}

static bool after(int cycle, int first)
{
    return cycle > first;
}

static bool until(int cycle, int last)
{
    return cycle <= last;
}

Test(growth, a_rare_leak_is_found_or_lies_beyond_the_stated_limits)
{
    for (int period = 2; period < 2 * RUN; period++) {
        struct growth growth = judge_steps(every, period);
        double rate = 1000.0 / period;
        if (period <= RUN / 5)
            cr_assert(growth.verdict == GROWTH_LEAK && fabs(growth.per_cycle / rate - 1) < 0.1,
                      "%d: %g", period, growth.per_cycle);
        if (growth.verdict < GROWTH_INCONCLUSIVE)
            cr_assert(growth.detection_floor >= rate || growth.horizon_cycles < period, "%d",
                      period);
    }
}

Test(growth, a_late_leak_is_never_let_pass_while_it_can_be_seen)
{
    for (int first = 0; first < RUN; first++) {
        struct growth growth = judge_steps(after, first);
        if (first <= RUN / 2)
            cr_assert_eq(growth.verdict, GROWTH_LEAK, "%d", first);
        if (first < 0.9 * RUN)
            cr_assert(growth.verdict >= GROWTH_INCONCLUSIVE || growth.is_rising, "%d", first);
    }
}

Test(growth, a_cache_is_a_plateau_soon_after_it_is_full)
{
    for (int last = 60; last < RUN; last++) {
        struct growth growth = judge_steps(until, last);
        if (last < 0.89 * RUN)
            cr_assert(growth.verdict == GROWTH_PLATEAU && growth.detection_floor < 20 &&
                          fabs(growth.rise / (1000.0 * last) - 1) < 0.05,
                      "%d", last);
        if (growth.verdict == GROWTH_LEAK)
            cr_assert_lt(growth.horizon_cycles, last);
    }
}

static bool at_random(int cycle, int seed)
{
    uint64_t state = (uint64_t)seed * RUN + (uint64_t)cycle;
    return random_share(&state) < 0.08;
}

Test(growth, a_leak_that_strikes_at_random_is_mostly_found_and_never_hidden)
{
    int found = 0;
    for (int seed = 0; seed < 200; seed++) {
        struct growth growth = judge_steps(at_random, seed);
        found += growth.verdict == GROWTH_LEAK;
        cr_assert(growth.verdict >= GROWTH_INCONCLUSIVE || growth.detection_floor > 80, "%d", seed);
    }
    cr_assert_geq(found, 160);
}

static bool six_times_early(int cycle, int unused)
{
    (void)unused;
    return cycle == 24 || cycle == 25 || cycle == 82 || cycle == 89 || cycle == 145 || cycle == 226;
}

Test(growth, the_floor_covers_a_random_leak_that_happened_to_pause)
{
    struct growth growth = judge_steps(six_times_early, 0);
    cr_assert(growth.verdict == GROWTH_PLATEAU && growth.detection_floor > 1.5 * 6000 / RUN);
}

/* As CatBoost's heap does, whenever more of its threads happen to overlap than before. */
static bool three_times(int cycle, int shift)
{
    return cycle == 55 + shift || cycle == 290 + shift || cycle == 330 + shift;
}

Test(growth, a_few_uneven_steps_only_raise_the_floor)
{
    for (int shift = 0; shift < 40; shift++) {
        struct growth growth = judge_steps(three_times, shift);
        cr_assert(growth.verdict == GROWTH_PLATEAU && growth.is_rising &&
                      growth.detection_floor > 3000.0 / RUN,
                  "%d", shift);
    }
}

static struct leak conclude_pages(enum growth_verdict trimmed, double trim_freed_bytes)
{
    static struct resource resources[3];
    static struct loop loop;
    resources[0] = (struct resource){.id = RESOURCE_HEAP};
    resources[1] = (struct resource){
        .id = RESOURCE_RESIDENT, .growth = {.verdict = GROWTH_LEAK, .per_cycle = 9e3, .rise = 9e6}};
    resources[2] = (struct resource){.id = RESOURCE_TRIMMED, .growth = resources[1].growth};
    resources[2].growth.verdict = trimmed;
    loop = (struct loop){
        .id = LOOP_TRAINING, .trim_freed_bytes = trim_freed_bytes, .resources = {resources, 3}};
    struct leak leak = {.spec = {.device = "cpu"}, .loops = {&loop, 1}};
    loop_conclude(&loop);
    leak_conclude(&leak);
    return leak;
}

Test(growth, resident_memory_is_retained_only_if_trimming_gave_it_back)
{
    struct leak leak = conclude_pages(GROWTH_CLEAN, 8e6);
    cr_assert(leak.verdict == GROWTH_RETAINED && leak.bytes_per_cycle == 0);
    cr_assert_eq(leak.culprit, CULPRIT_ALLOCATOR);
    cr_assert_eq(conclude_pages(GROWTH_CLEAN, 1e5).verdict, GROWTH_PLATEAU);
    leak = conclude_pages(GROWTH_LEAK, 1e5);
    cr_assert(leak.verdict == GROWTH_LEAK && leak.bytes_per_cycle == 9000);
}
