/* What `check` learns from its earlier runs, on a simulated machine. */
#include "reports/compare/answer.h"
#include "reports/render/answer.h"
#include "tests/support/checked_machine.h"
#include "tests/support/shell.h"

#include <math.h>
#include <stdint.h>
#include <stdlib.h>

static struct error error;

TestSuite(history, .init = begin_machine);

Test(history, five_earlier_checks_make_the_bound_sharper_than_the_first)
{
    double learned = check(1).usual_high;
    cr_expect_eq(summary.earlier_checks, 5);
    store.inputs.count = 1;
    double first = check(1).usual_high;
    cr_expect_eq(summary.earlier_checks, 0);
    cr_expect(learned < 1.2 && first > 1.3, "%g and %g", learned, first);
}

Test(history, an_unchanged_machine_passes_and_a_slowdown_of_the_stated_size_is_found)
{
    size_t alarms = 0;
    size_t found = 0;
    for (int i = 0; i < 20; i++) {
        begin_store(0.08);
        struct tally unchanged = check(luck(0.08));
        alarms += unchanged.slower > 0;
        store.inputs.count--;
        found += check(unchanged.usual_high * luck(0.08)).slower > 0;
    }
    cr_expect(alarms == 0 && found >= 18, "%zu alarms, %zu found", alarms, found);
}

Test(history, a_machine_that_varies_more_gets_more_room)
{
    cr_expect_gt(check(1.25).slower, 0);
    store.inputs.count = 1;
    for (int i = 0; i < 5; i++)
        add_run(i % 2 ? 1.1 : 0.9);
    struct tally tally = check(1.25);
    cr_expect(tally.slower == 0 && tally.usual_high > 1.5);
}

Test(history, a_slow_drift_is_not_learned_as_normal)
{
    double factor = 1;
    while (factor < 2 && check(factor).slower == 0)
        factor *= 1.01;
    cr_expect(factor > 1.04 && factor < 1.12, "%g", factor);
}

Test(history, a_slowdown_that_comes_and_goes_is_not_learned_as_normal)
{
    for (int i = 0; i < 20; i++) {
        cr_assert_gt(check(1.25).slower, 0, "check %d", i);
        cr_assert_eq(check(1).slower, 0);
    }
}

Test(history, a_library_is_held_against_the_reference_where_whole_runs_vary)
{
    store.inputs.count = 1;
    for (int i = 0; i < 5; i++)
        add_run(i % 2 ? 1.1 : 0.9);
    struct result *run = add_run(1);
    scale_case(&run->cases.items[run->cases.count - 1], 1.2);
    cr_expect_eq(judge().slower, 1);
    expect_finding(&summary, "slower", SEVERITY_FAULT, "xgboost on cpu takes 1.");
}

/* Each case varies by itself, as on a host with many cores. The first `slowed` are on the CPU. */
static struct result *add_scattered_run(size_t slowed, double factor)
{
    struct result *run = add_run(1);
    for (size_t i = 0; i < run->cases.count; i++)
        scale_case(&run->cases.items[i], luck(0.12) * (i < slowed ? factor : 1));
    return run;
}

static void begin_scattered_store(void)
{
    store.inputs.count = 0;
    for (int i = 0; i < 6; i++)
        add_scattered_run(0, 1);
}

Test(history, cases_that_slow_down_together_are_found_below_the_bound_of_one)
{
    size_t alarms = 0;
    size_t found = 0;
    for (int i = 0; i < 20; i++) {
        begin_scattered_store();
        add_scattered_run(0, 1);
        struct tally unchanged = judge();
        cr_expect_gt(unchanged.usual_high, 1.2);
        alarms += unchanged.slower > 0;
        store.inputs.count--;
        add_scattered_run(4, 1.18);
        found += judge().slower > 0;
    }
    cr_expect(alarms == 0 && found >= 18, "%zu alarms, %zu found", alarms, found);
}

/* As on a large shared host, the cores' control differs from run to run, and the cases hardly
 * follow it. The baseline had the calmest cores. */
static void begin_restless_store(void)
{
    const double controls[] = {1, 1.25, 1.15, 1.1, 1.2, 1.05};
    begin_scattered_store();
    for (size_t i = 0; i < COUNT_OF(controls); i++)
        add_neighbour(&store.inputs.items[i], 0, controls[i]);
}

static struct tally check_on_restless_host(double factor)
{
    add_neighbour(add_scattered_run(SIZE_MAX, factor), 0, 1.25);
    struct tally tally = judge();
    store.inputs.count--;
    return tally;
}

Test(history, neighbours_like_those_of_earlier_checks_get_no_further_allowance)
{
    size_t alarms = 0;
    size_t found = 0;
    size_t found_at_bound = 0;
    for (int i = 0; i < 20; i++) {
        begin_restless_store();
        alarms += check_on_restless_host(1).slower > 0;
        double bound = summary.bound_of_cpu_work;
        cr_expect_lt(bound, 1.3);
        found += check_on_restless_host(1.18).slower > 0;
        found_at_bound += check_on_restless_host(bound).slower > 0;
    }
    cr_expect(alarms == 0 && found >= 18 && found_at_bound >= 18, "%zu alarms, %zu and %zu found",
              alarms, found, found_at_bound);
}

Test(history, the_answer_gives_the_smaller_bound_for_all_work_on_the_cpu)
{
    begin_restless_store();
    check_on_restless_host(1);
    text_list grounds = {0};
    comparison_grounds(&summary, &grounds, &error);
    const char *text = NULL;
    LIST_EACH (sentence, &grounds)
        text = text_join(text, " ", *sentence);
    EXPECT_IN(text, "For a slowdown of all the work on the CPU at once, that figure is 1");
    free(grounds.items);
}

Test(history, a_faster_clock_widens_the_bounds)
{
    check(1);
    double usual = summary.bound_of_cpu_work;
    store.inputs.count--;
    struct result *run = add_run(1);
    LIST_EACH (control, &run->controls) {
        control->chain_s /= 1.2;
        control->core_s /= 1.2;
    }
    struct tally tally = judge();
    cr_expect(usual < 1.2 && summary.bound_of_cpu_work > 1.25 && tally.usual_high > 1.25);
}

Test(history, a_faster_clock_does_not_hide_a_slowdown)
{
    for (int is_slower = 0; is_slower < 2; is_slower++) {
        store.inputs.count = 0;
        for (int i = 0; i < 6; i++)
            add_run(i % 2 ? 1.025 : 0.975);
        struct result *run = add_run(is_slower ? 0.93 * 1.14 : 0.93);
        LIST_EACH (control, &run->controls)
            control->chain_s *= 0.93;
        cr_expect_eq(judge().slower > 0, is_slower);
    }
}

Test(history, one_case_that_is_far_slower_does_not_get_its_family_blamed)
{
    begin_store(0);
    struct result *run = add_run(1);
    scale_case(&run->cases.items[0], 1.4);
    scale_case(&run->cases.items[1], 1.06);
    cr_expect_eq(judge().slower, 1);
}

Test(history, one_fast_sample_does_not_clear_a_case)
{
    struct bench_case *item = &add_run(1)->cases.items[3];
    for (size_t i = 1; i < item->samples.count; i++)
        item->samples.items[i].boost_s *= 3;
    cr_expect_eq(judge().slower, 1);
}

Test(history, an_accepted_change_and_a_lone_gain_are_not_learned_as_noise)
{
    store.inputs.count = 1;
    add_run(2)->started = "2029-01-01T00:00:00Z";
    cr_expect_gt(check(1.5).slower, 0);
    cr_expect_eq(summary.earlier_checks, 0);
    check(0.5);
    cr_expect_gt(check(1.6).slower, 0);
}

Test(history, a_baseline_without_the_cores_control_gets_the_advice_to_replace_it)
{
    begin_store(0);
    LIST_EACH (control, &store.inputs.items[0].controls)
        control->core_s = NAN;
    check(1);
    struct answer answer = answer_of(&summary, &error);
    EXPECT_IN(answer.next_step, "treeprobe check --accept");
    answer_free(&answer);
}
