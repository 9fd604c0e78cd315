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
    return growth_judge((struct series){samples, CYCLES, 1, 128});
}

Test(growth, a_steady_rise_is_a_leak_of_its_size)
{
    struct growth growth =
        judge((struct shape){.per_cycle = 64, .first_cycle = 4e8, .sawtooth = 5e6}, 1);
    cr_assert_eq(growth.verdict, GROWTH_LEAK);
    cr_assert_float_eq(growth.per_cycle, 64, 6.4);
    cr_assert(growth.per_cycle_low <= 64 && growth.per_cycle_high >= 64 &&
              growth.warmup_cycles == 1);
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
        struct growth growth = growth_judge((struct series){doubling, LONG, 1, 128});
        cr_assert(growth.verdict == GROWTH_LEAK && growth.per_cycle > 700 &&
                      growth.per_cycle < 3000,
                  "%d: %g", shift, growth.per_cycle);
        cr_assert_neq(growth_judge((struct series){slowing, LONG, 1, 128}).verdict, GROWTH_LEAK);
    }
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
    cr_assert_float_eq(growth_to_the_end((struct series){uneven, COUNT, 1, 5}), 20, 1e-9);
    cr_assert_eq(growth_to_the_end((struct series){levelled, COUNT, 1, 5}), 0);
    cr_assert_eq(growth_to_the_end((struct series){slowing, COUNT, 1, 5}), 0);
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

Test(growth, resident_memory_that_trimming_frees_is_retained)
{
    struct resource resources[] = {
        {.id = RESOURCE_HEAP, .unit = "bytes", .growth = {GROWTH_CLEAN, 0}},
        {.id = RESOURCE_RESIDENT, .unit = "bytes", .growth = {GROWTH_LEAK, 9000}},
        {.id = RESOURCE_TRIMMED, .unit = "bytes", .growth = {GROWTH_CLEAN, 0}},
    };
    struct loop loop = {.id = LOOP_TRAINING, .resources = {resources, 3}};
    struct leak leak = {.spec = {.device = "cpu"}, .loops = {&loop, 1}};
    loop_conclude(&loop);
    leak_conclude(&leak);
    cr_assert(leak.verdict == GROWTH_RETAINED && leak.bytes_per_cycle == 0);
    cr_assert_eq(leak.culprit, CULPRIT_ALLOCATOR);
    resources[1].growth.verdict = resources[2].growth.verdict = GROWTH_LEAK;
    loop_conclude(&loop);
    leak_conclude(&leak);
    cr_assert(leak.verdict == GROWTH_LEAK && leak.bytes_per_cycle == 9000);
}
