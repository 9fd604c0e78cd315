/* What `check` learns from its earlier runs, on a simulated machine. */
#include "reports/compare/answer.h"
#include "reports/compare/compare.h"
#include "reports/compare/tally.h"
#include "reports/render/answer.h"
#include "tests/support/made_up.h"
#include "tests/support/shell.h"
#include "tests/support/tables.h"

#include <math.h>

static struct error error;
static struct simulation machine;
static struct result store, summary;

static void scale_case(struct bench_case *item, double factor)
{
    LIST_EACH (sample, &item->samples) {
        sample->prepare_s *= factor;
        sample->boost_s *= factor;
    }
}

/* A control comes before each sample. A neighbour slows the cores' one more than any case. */
static void add_short_controls(struct result *run)
{
    LIST_EACH (control, &run->controls) {
        double pace = control->compute_s / 2e-3;
        control->core_s = 4e-5 * pow(pace, 1.3);
        control->handover_s = 1e-7;
        control->system_call_s = control->allocation_s = 1e-7 * pace;
        control->page_fault_s = control->wake_s = 2e-6 * pace;
    }
    for (size_t i = 0; i < run->controls.count; i++)
        run->cases.items[i % run->cases.count].samples.items[i / run->cases.count].at_s =
            (double)i + 1.5;
}

/* The first run is the baseline. Its last case is that of a library. */
static struct result *add_run(double factor)
{
    struct result *run = made_up_input(&store, &machine, 1);
    struct bench_case *last = &run->cases.items[run->cases.count - 1];
    last->spec.engine = "xgboost";
    last->spec.device = CPU_DEVICE;
    last->id = case_id(&last->spec);
    add_short_controls(run);
    LIST_EACH (item, &run->cases)
        scale_case(item, factor);
    return run;
}

/* Holds the newest run against the baseline. */
static struct tally judge(void)
{
    struct result *newest = &store.inputs.items[store.inputs.count - 1];
    static struct result inputs[2];
    inputs[0] = store.inputs.items[0];
    inputs[0].history.items = store.inputs.items;
    inputs[0].history.count = store.inputs.count - 1;
    inputs[1] = *newest;
    summary.inputs = (__typeof__(summary.inputs)){0};
    result_free(&summary);
    result_begin(&summary, RESULT_CHECK);
    summary.threshold = DEFAULT_THRESHOLD;
    summary.inputs.items = inputs;
    summary.inputs.count = COUNT_OF(inputs);
    compare_inputs(&summary, &error);
    newest->was_slower = finding_of(&summary, "slower") != NULL;
    return tally_of(&summary);
}

static struct tally check(double factor)
{
    add_run(factor);
    return judge();
}

/* Between -size and size, as a factor. */
static double luck(double size)
{
    return exp(size * (random_share(&machine.seed) + random_share(&machine.seed) - 1));
}

static void begin_store(double size_of_luck)
{
    result_free(&store);
    result_begin(&store, RESULT_SET);
    for (int i = 0; i < 6; i++)
        add_run(luck(size_of_luck));
}

static void start(void)
{
    machine = (struct simulation){.seed = 11, .jitter = 0.005};
    begin_store(0.02);
}

TestSuite(history, .init = start);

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
        cr_expect_gt(unchanged.usual_high, 1.25);
        alarms += unchanged.slower > 0;
        store.inputs.count--;
        add_scattered_run(4, 1.18);
        found += judge().slower > 0;
    }
    cr_expect(alarms == 0 && found >= 18, "%zu alarms, %zu found", alarms, found);
}

Test(history, one_case_that_is_far_slower_does_not_get_its_family_blamed)
{
    begin_store(0);
    struct result *run = add_run(1);
    scale_case(&run->cases.items[0], 1.4);
    scale_case(&run->cases.items[1], 1.07);
    cr_expect_eq(judge().slower, 1);
}

Test(history, a_family_raises_no_alarm_while_a_neighbour_stays_for_most_of_the_run)
{
    for (int is_busy = 0; is_busy < 2; is_busy++) {
        begin_store(0);
        struct result *run = add_run(1.07);
        for (size_t i = 3 * run->cases.count; is_busy && i < run->controls.count; i++)
            run->controls.items[i].core_s *= 2;
        cr_expect_eq(judge().slower > 0, !is_busy);
    }
}

Test(history, a_neighbour_that_comes_and_goes_leaves_the_answer_sharp)
{
    struct result *run = add_run(1);
    LIST_EACH (item, &run->cases)
        for (size_t i = 2; i < item->samples.count; i++)
            item->samples.items[i].boost_s *= 1.4;
    for (size_t i = 2 * run->cases.count; i < run->controls.count; i++)
        run->controls.items[i].core_s *= 2;
    struct tally tally = judge();
    cr_expect(tally.slower == 0 && tally.open == 0 && tally.usual_high < 1.2);
}

Test(history, a_neighbour_that_stays_gives_no_alarm_and_no_all_clear)
{
    machine.is_slow = true;
    struct tally tally = check(1 / 1.3);
    cr_expect(tally.slower == 0 && tally.open == tally.timed && tally.usual_high > 1.7);
    cr_expect(summary.unanswered);
    EXPECT_IN(finding_of(&summary, "noisy")->advice, "check again when the machine is calmer");
}

Test(history, a_neighbour_that_only_the_cores_control_shows_gives_no_alarm)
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
Test(history, earlier_checks_show_how_much_a_neighbour_explains)
{
    const double factors[] = {1.04, 1.3, 1.04, 1.04, 1.06, 1.3};
    for (size_t i = 0; i < COUNT_OF(factors); i++) {
        struct result *run = add_run(factors[i]);
        LIST_EACH (control, &run->controls)
            control->core_s *= 1.5;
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

Test(history, cores_that_the_host_moved_apart_give_no_alarm_and_are_named)
{
    cr_expect_eq(check_with_cores_apart(1.3).slower, 0);
    cr_expect(summary.unanswered);
    EXPECT_IN(finding_of(&summary, "noisy")->message, "cores that share no cache");
    cr_expect_gt(check_with_cores_apart(1.7).slower, 0);
}

Test(history, a_neighbour_in_earlier_checks_does_not_stand_for_cores_that_are_apart)
{
    for (int i = 0; i < 3; i++) {
        struct result *run = add_run(1.02);
        LIST_EACH (control, &run->controls)
            control->core_s *= 1.6;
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

Test(history, a_clock_that_the_host_may_have_slowed_gives_no_verdict_and_is_named)
{
    cr_expect_eq(check_with_slower_clock(1.17, 1).slower, 0);
    cr_expect(summary.unanswered);
    EXPECT_IN(finding_of(&summary, "noisy")->message, "arithmetic takes 1.17 times as long");
    store.inputs.count--;
    cr_expect_gt(check_with_slower_clock(1.17, 1.15).slower, 0);
    cr_expect_gt(check_with_slower_clock(1.3, 1).slower, 0);
    expect_finding(&summary, "machine-slower", SEVERITY_WARNING, "1.30 times");
}

Test(history, a_slower_clock_that_only_one_case_feels_gives_no_all_clear)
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
Test(history, a_slower_clock_explains_its_whole_factor)
{
    begin_store(0);
    cr_expect_eq(check_with_slower_clock(1.19, 1.06).slower, 0);
}

Test(history, a_reference_that_felt_only_the_clock_does_not_stand_for_a_neighbour)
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
Test(history, a_slower_handover_is_no_excuse_on_a_machine_of_its_own)
{
    struct result *run = add_run(1.3);
    fact_add_text(&run->environment, "os.hypervisor", "none", &error);
    LIST_EACH (control, &run->controls)
        control->handover_s *= 4;
    cr_expect_gt(judge().slower, 0);
}

/* The controls saw the neighbour leave only once while the baseline timed this case. */
Test(history, one_calm_moment_of_the_baseline_gives_no_alarm)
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

/* Gives each of a case's samples its own factor. */
static void scale_samples(struct bench_case *item, const double *factors, size_t count)
{
    for (size_t i = 0; i < item->samples.count; i++) {
        item->samples.items[i].prepare_s *= factors[i % count];
        item->samples.items[i].boost_s *= factors[i % count];
    }
}

static void disturb_baseline(const double *factors, size_t count)
{
    struct result *baseline = store.inputs.items;
    scale_samples(&baseline->cases.items[3], factors, count);
    for (size_t i = 3 * baseline->cases.count; i < baseline->controls.count; i++)
        baseline->controls.items[i].core_s *= 1.6;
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
Test(history, a_baseline_with_stalled_samples_neither_hides_a_slowdown_nor_makes_a_gain)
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
Test(history, a_busy_check_that_is_as_slow_as_the_baseline_usually_was_gives_no_alarm)
{
    begin_store(0);
    const double two_speeds[] = {1, 1, 1.3, 1.3, 1.3, 1.3};
    disturb_baseline(two_speeds, COUNT_OF(two_speeds));
    add_run(1);
    for (size_t i = 1; i < store.inputs.count; i++)
        LIST_EACH (control, &store.inputs.items[i].controls)
            control->core_s *= 1.6;
    scale_case(&store.inputs.items[store.inputs.count - 1].cases.items[3], 1.35);
    cr_expect_eq(judge().slower, 0);
}

Test(history, earlier_checks_with_one_calm_moment_do_not_stand_for_a_check_without_one)
{
    const double calm_at_first[] = {1, 1.15, 1.15, 1.15, 1.15, 1.15};
    begin_store(0);
    LIST_EACH (run, &store.inputs) {
        LIST_EACH (item, &run->cases)
            scale_samples(item, calm_at_first, COUNT_OF(calm_at_first));
        for (size_t i = run->cases.count + 1; i < run->controls.count; i++)
            run->controls.items[i].core_s *= 1.4;
    }
    struct result *busy = add_run(1.15);
    LIST_EACH (control, &busy->controls)
        control->core_s *= 1.4;
    cr_expect_eq(judge().slower, 0);
}

Test(history, one_fast_sample_does_not_clear_a_case)
{
    struct bench_case *item = &add_run(1)->cases.items[3];
    for (size_t i = 1; i < item->samples.count; i++)
        item->samples.items[i].boost_s *= 3;
    cr_expect_eq(judge().slower, 1);
}

Test(history, a_dearer_service_is_named_with_where_to_look)
{
    struct result *run = add_run(1);
    LIST_EACH (control, &run->controls)
        control->page_fault_s *= 3;
    judge();
    EXPECT_IN(comparison_headline(&summary, &(enum severity){0}),
              "The system is slower: a page fault takes");
    expect_finding(&summary, "slower", SEVERITY_FAULT, "init_on_alloc");
    cr_expect_eq(finding_count(&summary.findings, SEVERITY_FAULT), 1);
}

/* These factors were measured on a guest of two CPUs. */
Test(history, a_neighbour_on_the_core_of_the_services_does_not_make_them_slower)
{
    for (int has_neighbour = 0; has_neighbour < 2; has_neighbour++) {
        struct result *run = add_run(1);
        LIST_EACH (control, &run->controls) {
            control->allocation_s *= 1.5;
            control->compute_s *= has_neighbour ? 1.8 : 1;
        }
        judge();
        cr_expect_eq(finding_count(&summary.findings, SEVERITY_FAULT), !has_neighbour);
        store.inputs.count--;
        result_free(run);
    }
}

Test(history, a_dearer_wake_is_a_lead_and_no_fault_by_itself)
{
    for (int is_slower = 0; is_slower < 2; is_slower++) {
        struct result *run = add_run(is_slower ? 1.5 : 1);
        LIST_EACH (control, &run->controls)
            control->wake_s *= 3;
        judge();
        cr_expect_eq(text_has(all_findings(&summary), "waking a thread"), is_slower);
    }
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

Test(history, a_baseline_that_a_neighbour_slowed_stays_and_gets_the_advice_to_replace_it)
{
    store.inputs.count = 0;
    machine.is_slow = true;
    add_run(1 / 1.3);
    machine.is_slow = false;
    struct tally tally = check(1);
    cr_expect_gt(tally.usual_high, 1.7);
    expect_finding(&summary, "noisy", SEVERITY_WARNING, "check --accept");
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
