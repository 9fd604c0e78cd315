/* How `check` tells a slowdown from what a busy host does to the cores and the clock. */
#include "tests/support/checked_machine.h"
#include "tests/support/shell.h"

static struct error error;

TestSuite(neighbours, .init = begin_machine);

Test(neighbours, a_family_raises_no_alarm_while_a_neighbour_stays_for_most_of_the_run)
{
    for (int is_busy = 0; is_busy < 2; is_busy++) {
        begin_store(0);
        struct result *run = add_run(1.07);
        for (size_t i = 3 * run->cases.count; is_busy && i < run->controls.count; i++)
            run->controls.items[i].core_s *= 2;
        cr_expect_eq(judge().slower > 0, !is_busy);
    }
}

Test(neighbours, a_neighbour_that_comes_and_goes_leaves_the_answer_sharp)
{
    struct result *run = add_run(1);
    LIST_EACH (item, &run->cases)
        for (size_t i = 2; i < item->samples.count; i++)
            item->samples.items[i].boost_s *= 1.4;
    add_neighbour(run, 2 * run->cases.count, 2);
    struct tally tally = judge();
    cr_expect(tally.slower == 0 && tally.open == 0 && tally.usual_high < 1.2);
}

Test(neighbours, a_neighbour_that_stays_gives_no_alarm_and_no_all_clear)
{
    machine.is_slow = true;
    struct tally tally = check(1 / 1.3);
    cr_expect(tally.slower == 0 && tally.open == tally.timed && tally.usual_high > 1.7);
    cr_expect(summary.unanswered);
    EXPECT_IN(finding_of(&summary, "noisy")->advice, "check again when the machine is calmer");
}

Test(neighbours, a_neighbour_that_only_the_cores_control_shows_gives_no_alarm)
{
    machine.is_slow = true;
    struct result *run = add_run(1 / 1.3);
    for (size_t i = 0; i < run->controls.count; i++) {
        double core_s = run->controls.items[i].core_s;
        run->controls.items[i] = store.inputs.items[0].controls.items[i];
        run->controls.items[i].core_s = core_s;
    }
    cr_expect_eq(judge().slower, 0);
}

/* The cores' control says that the neighbour could explain 40%, but it never has. */
Test(neighbours, earlier_checks_show_how_much_a_neighbour_explains)
{
    const double factors[] = {1.04, 1.3, 1.04, 1.04, 1.06, 1.3};
    for (size_t i = 0; i < COUNT_OF(factors); i++) {
        struct result *run = add_run(factors[i]);
        add_neighbour(run, 0, 1.5);
        cr_expect_eq(judge().slower > 0, i == 5, "check %zu", i);
        run->was_slower = factors[i] > 1.1;
    }
}

static struct tally check_with_cores_apart(double factor)
{
    struct result *run = add_run(factor);
    LIST_EACH (control, &run->controls)
        control->handover_s *= 4;
    return judge();
}

Test(neighbours, cores_that_the_host_moved_apart_give_no_alarm_and_are_named)
{
    cr_expect_eq(check_with_cores_apart(1.3).slower, 0);
    cr_expect(summary.unanswered);
    EXPECT_IN(finding_of(&summary, "noisy")->message, "cores that share no cache");
    cr_expect_gt(check_with_cores_apart(1.7).slower, 0);
}

Test(neighbours, a_neighbour_in_earlier_checks_does_not_stand_for_cores_that_are_apart)
{
    for (int i = 0; i < 3; i++) {
        struct result *run = add_run(1.02);
        add_neighbour(run, 0, 1.6);
    }
    cr_expect_eq(check_with_cores_apart(1.3).slower, 0);
}

static struct tally check_with_slower_clock(double factor, double work)
{
    struct result *run = add_run(factor * work);
    LIST_EACH (control, &run->controls) {
        control->chain_s *= factor;
        control->compute_s *= factor;
        control->threads_s *= factor;
        control->core_s *= factor;
    }
    return judge();
}

Test(neighbours, a_clock_that_the_host_may_have_slowed_gives_no_verdict_and_is_named)
{
    cr_expect_eq(check_with_slower_clock(1.17, 1).slower, 0);
    cr_expect(summary.unanswered);
    EXPECT_IN(finding_of(&summary, "noisy")->message, "arithmetic takes 1.17 times as long");
    store.inputs.count--;
    cr_expect_gt(check_with_slower_clock(1.17, 1.15).slower, 0);
    cr_expect_gt(check_with_slower_clock(1.3, 1).slower, 0);
    expect_finding(&summary, "machine-slower", SEVERITY_WARNING, "1.30 times");
}

Test(neighbours, a_slower_clock_that_only_one_case_feels_gives_no_all_clear)
{
    struct result *run = add_run(1);
    scale_case(&run->cases.items[0], 1.17);
    LIST_EACH (control, &run->controls) {
        control->chain_s *= 1.17;
        control->core_s *= 1.17;
    }
    cr_expect(judge().slower == 0 && summary.unanswered);
}

/* The other 6% alone would give no alarm. */
Test(neighbours, a_slower_clock_explains_its_whole_factor)
{
    begin_store(0);
    cr_expect_eq(check_with_slower_clock(1.19, 1.06).slower, 0);
}

Test(neighbours, a_reference_that_felt_only_the_clock_does_not_stand_for_a_neighbour)
{
    struct result *run = add_run(1.17);
    scale_case(&run->cases.items[run->cases.count - 1], 1.3);
    LIST_EACH (control, &run->controls) {
        control->chain_s *= 1.17;
        control->core_s *= 2;
    }
    cr_expect_eq(judge().slower, 0);
}

/* No hypervisor moves the cores there, so the change will stay. */
Test(neighbours, a_slower_handover_is_no_excuse_on_a_machine_of_its_own)
{
    struct result *run = add_run(1.3);
    fact_add_text(&run->environment, "os.hypervisor", "none", &error);
    LIST_EACH (control, &run->controls)
        control->handover_s *= 4;
    cr_expect_gt(judge().slower, 0);
}

/* The controls saw the neighbour leave only once while the baseline timed this case. */
Test(neighbours, one_calm_moment_of_the_baseline_gives_no_alarm)
{
    while (store.inputs.count > 1)
        result_free(&store.inputs.items[--store.inputs.count]);
    struct result *baseline = store.inputs.items;
    baseline->controls.items[3].core_s /= 1.6;
    baseline->controls.items[4].core_s /= 1.6;
    struct bench_case *item = &baseline->cases.items[3];
    scale_case(item, 1 / 1.5);
    for (size_t i = 2; i < item->samples.count; i++) {
        item->samples.items[i].prepare_s *= 1.38;
        item->samples.items[i].boost_s *= 1.38;
    }
    cr_expect_eq(check(1).slower, 0);
}

static void disturb_baseline(const double *factors, size_t count)
{
    struct result *baseline = store.inputs.items;
    scale_samples(&baseline->cases.items[3], factors, count);
    add_neighbour(baseline, 3 * baseline->cases.count, 1.6);
}

static const struct comparison *row_of_case(size_t index)
{
    LIST_EACH (row, &summary.comparisons)
        if (row->kind == OF_TIME &&
            text_equal(row->id_after, store.inputs.items[0].cases.items[index].id))
            return row;
    return NULL;
}

/* A neighbour explains a factor of 1.3, but not one of 3. */
Test(neighbours, a_baseline_with_stalled_samples_neither_hides_a_slowdown_nor_makes_a_gain)
{
    const double spells[][6] = {{1, 1, 1.3, 1.3, 3, 3}, {1, 1, 3, 3, 3, 3}};
    for (size_t i = 0; i < COUNT_OF(spells); i++) {
        begin_store(0);
        disturb_baseline(spells[i], COUNT_OF(spells[i]));
        check(1);
        cr_expect_eq(row_of_case(3)->verdict, COMPARISON_SAME, "spell %zu", i);
        scale_case(&add_run(1)->cases.items[3], 1.5);
        judge();
        cr_expect_eq(row_of_case(3)->verdict, COMPARISON_SLOWER, "spell %zu", i);
        cr_expect_float_eq(row_of_case(3)->ratio, 1.5, 0.05, "spell %zu", i);
    }
}

/* The earlier checks were as busy, but each had a lucky sample. The baseline shows the others. */
Test(neighbours, a_busy_check_that_is_as_slow_as_the_baseline_usually_was_gives_no_alarm)
{
    begin_store(0);
    const double two_speeds[] = {1, 1, 1.3, 1.3, 1.3, 1.3};
    disturb_baseline(two_speeds, COUNT_OF(two_speeds));
    add_run(1);
    for (size_t i = 1; i < store.inputs.count; i++)
        add_neighbour(&store.inputs.items[i], 0, 1.6);
    scale_case(&store.inputs.items[store.inputs.count - 1].cases.items[3], 1.35);
    cr_expect_eq(judge().slower, 0);
}

Test(neighbours, earlier_checks_with_one_calm_moment_do_not_stand_for_a_check_without_one)
{
    const double calm_at_first[] = {1, 1.15, 1.15, 1.15, 1.15, 1.15};
    begin_store(0);
    LIST_EACH (run, &store.inputs) {
        LIST_EACH (item, &run->cases)
            scale_samples(item, calm_at_first, COUNT_OF(calm_at_first));
        add_neighbour(run, run->cases.count + 1, 1.4);
    }
    struct result *busy = add_run(1.15);
    add_neighbour(busy, 0, 1.4);
    cr_expect_eq(judge().slower, 0);
}

Test(neighbours, a_baseline_that_a_neighbour_slowed_stays_and_gets_the_advice_to_replace_it)
{
    store.inputs.count = 0;
    machine.is_slow = true;
    add_run(1 / 1.3);
    machine.is_slow = false;
    struct tally tally = check(1);
    cr_expect_gt(tally.usual_high, 1.7);
    expect_finding(&summary, "noisy", SEVERITY_WARNING, "check --accept");
}

Test(neighbours, calmer_cores_that_hardly_speed_up_a_case_give_no_advice_to_replace_the_baseline)
{
    struct result *run = add_run(0.97);
    add_neighbour(run, 0, 0.75);
    judge();
    cr_expect_eq(summary.findings.count, 0);
}
