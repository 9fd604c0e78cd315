#include "reports/compare/compare.h"
#include "reports/result/schema.h"
#include "tests/support/made_up.h"
#include "tests/support/shell.h"
#include "tests/support/tables.h"

#include <math.h>

static struct error error;
static struct result *summary, *before, *after;

static void make_pair(struct simulation *machine, double factor)
{
    summary = made_up_summary();
    made_up_input(summary, machine, 1);
    for (int i = 0; i < 200; i++) /* the minutes between the two */
        machine->is_slow ^= random_share(&machine->seed) < machine->flip;
    after = made_up_input(summary, machine, factor);
    before = after - 1;
}

static void make_quiet_pair(void)
{
    make_pair(&(struct simulation){.seed = 1, .jitter = 0.01}, 1);
}

static size_t count_times(enum comparison_verdict verdict)
{
    size_t count = 0;
    LIST_EACH (row, &summary->comparisons)
        count += row->kind == OF_TIME && row->verdict == verdict;
    return count;
}

/* In how many of 100 pairs any case is called slower. */
static int alarms(double flip, double factor)
{
    int count = 0;
    for (uint64_t seed = 0; seed < 100; seed++) {
        make_pair(&(struct simulation){seed * 977, 0.03, flip, seed % 2}, factor);
        compare_inputs(summary, &error);
        count += count_times(COMPARISON_SLOWER) > 0;
    }
    return count;
}

Test(compare, two_moods_raise_few_false_alarms_and_hardly_hide_a_large_slowdown)
{
    static const double flips[] = {0.003, 0.03, 0.3};
    for (size_t i = 0; i < COUNT_OF(flips); i++) {
        cr_expect_leq(alarms(flips[i], 1), 2, "%g", flips[i]);
        cr_expect_geq(alarms(flips[i], 7), 95, "%g", flips[i]);
    }
    cr_expect_geq(alarms(0.003, 3), 80);
}

Test(compare, a_quiet_machine_gets_verdicts_and_intervals_that_hold)
{
    make_pair(&(struct simulation){.seed = 5, .jitter = 0.01}, 1.15);
    fact_add_text(&after->environment, "os.hypervisor", "none", &error);
    compare_inputs(summary, &error);
    cr_assert(count_times(COMPARISON_SAME) == 4 && count_times(COMPARISON_SLOWER) == 4);
    const struct comparison *row = &summary->comparisons.items[7];
    cr_assert(row->ratio_low < 1.15 && row->ratio_high > 1.15 &&
              row->ratio_high - row->ratio_low < 0.15);
    make_pair(&(struct simulation){.seed = 5, .jitter = 0.01}, 1.15);
    summary->threshold = 0.2;
    compare_inputs(summary, &error);
    cr_assert(count_times(COMPARISON_SAME) == 8 && !summary->unanswered);
}

Test(compare, a_neighbour_that_slows_a_guest_is_no_regression)
{
    struct simulation machine = {.seed = 1, .jitter = 0.01};
    summary = made_up_summary();
    made_up_input(summary, &machine, 1);
    machine.is_slow = true;
    made_up_input(summary, &machine, 1);
    compare_inputs(summary, &error);
    cr_assert(count_times(COMPARISON_INCONCLUSIVE) == 8 && summary->unanswered);
}

#define EACH_SAMPLE_AFTER(statement)                                                               \
    LIST_EACH (item, &after->cases)                                                                \
        LIST_EACH (sample, &item->samples) {                                                       \
            statement;                                                                             \
        }

Test(compare, a_busy_neighbour_is_never_a_regression)
{
    make_quiet_pair();
    LIST_EACH (control, &after->controls)
        control->other_load_cpus = 1;
    EACH_SAMPLE_AFTER(sample->boost_s *= 20)
    compare_inputs(summary, &error);
    cr_assert_eq(count_times(COMPARISON_INCONCLUSIVE), 8);
}

Test(compare, several_baselines_show_noise_that_one_hides)
{
    static const double factors[] = {1, 1.3, 0.8, 1.25, 1, 1.25};
    struct simulation machine = {.seed = 1, .jitter = 0.01};
    summary = made_up_summary();
    for (size_t i = 0; i < COUNT_OF(factors); i++)
        made_up_input(summary, &machine, factors[i]);
    compare_inputs(summary, &error);
    cr_assert(count_times(COMPARISON_INCONCLUSIVE) == 4 && count_times(COMPARISON_SAME) == 4);
}

/* One case has no others to borrow degrees of freedom from. */
Test(compare, two_baselines_that_differ_a_little_do_not_hide_a_large_slowdown)
{
    static const double factors[] = {1, 1.2, 3};
    struct simulation machine = {.seed = 1, .jitter = 0.01};
    summary = made_up_summary();
    for (size_t i = 0; i < COUNT_OF(factors); i++) {
        struct result *input = made_up_input(summary, &machine, factors[i]);
        LIST_EACH (item, &input->cases)
            if (item != &input->cases.items[input->cases.count - 1])
                item->samples.count = 0;
    }
    compare_inputs(summary, &error);
    cr_assert_eq(count_times(COMPARISON_SLOWER), 1);
}

static void expect_slowdown(const char *words)
{
    compare_inputs(summary, &error);
    expect_finding(summary, "slower", SEVERITY_FAULT, words);
}

Test(compare, it_names_the_phase_the_kind_of_time_and_the_kind_of_cost)
{
    make_quiet_pair();
    EACH_SAMPLE_AFTER(sample->prepare_s *= 2)
    expect_slowdown("in prepare");
    make_quiet_pair();
    EACH_SAMPLE_AFTER(sample->system_s += sample->boost_s; sample->boost_s *= 2)
    expect_slowdown("system time grew");
    make_quiet_pair();
    EACH_SAMPLE_AFTER(sample->boost_s += 5e-4 * item->spec.training.trees)
    after->environment.items[1].text = "6.2";
    expect_slowdown("us per round, for any number of rows");
    expect_finding(summary, "slower", SEVERITY_FAULT, "the kernel went from 6.1 to 6.2");
    make_quiet_pair();
    EACH_SAMPLE_AFTER(sample->prepare_s += 0.05)
    expect_slowdown("ms per training");
    make_quiet_pair();
    EACH_SAMPLE_AFTER(sample->boost_s += 1e-7 * item->spec.training.trees * (double)item->spec.rows)
    expect_slowdown("for each row in each round");
}

static void add_device(struct result *result, const char *id, const char *name, const char *address)
{
    struct device *device = record_add(&device_record, &result->devices, &error);
    *device = (struct device){id, name, DEVICE_GPU, "Acme", "1.0", 32, 0x1p30, 0x1p32, {0}, NAN};
    fact_add_text(&device->facts, "pci_address", address, &error);
}

Test(compare, devices_are_found_again_after_renames_and_reordering)
{
    make_quiet_pair();
    fact_add_text(&before->devices.items[0].facts, "pci_address", "0000:01:00.0", &error);
    add_device(before, "acme-gpu1", "Acme 100", "0000:02:00.0");
    fact_add_text(&after->devices.items[0].facts, "pci_address", "0000:02:00.0", &error);
    add_device(after, "acme-gpu1", "Acme 100 Pro", "0000:01:00.0");
    LIST_EACH (item, &after->cases)
        item->spec.device = case_is_on_cpu(&item->spec) ? CPU_DEVICE : "acme-gpu1";
    compare_inputs(summary, &error);
    cr_assert(count_times(COMPARISON_SAME) == 8 && summary->findings.count == 0);
    cr_assert(summary->changes.count == 3 &&
              text_equal(summary->changes.items[2].after, "Acme 100 Pro"));
}

Test(compare, a_package_is_new_only_if_the_baseline_listed_its_packages)
{
    make_quiet_pair();
    fact_add_text(&after->environment, "python.version", "3.12.1", &error);
    fact_add_text(&after->environment, "package.xgboost", "3.2.0", &error);
    compare_inputs(summary, &error);
    cr_expect_eq(summary->changes.count, 0);
    fact_add_text(&before->environment, "python.version", "3.12.1", &error);
    compare_inputs(summary, &error);
    cr_expect_eq(summary->changes.count, 1);
    before->cases.items[0].spec.engine = after->cases.items[0].spec.engine = "xgboost";
    summary->changes.count = 0;
    compare_inputs(summary, &error);
    cr_expect_eq(summary->changes.count, 0);
}

static void expect_regression(size_t cases, const char *words)
{
    compare_inputs(summary, &error);
    cr_expect_eq(count_times(COMPARISON_WRONG), cases);
    expect_finding(summary, "regression", SEVERITY_FAULT, words);
}

Test(compare, what_worked_and_no_longer_does_is_a_fault)
{
    make_quiet_pair();
    after->cases.items[5].status =
        (struct status){.outcome = OUTCOME_CRASHED, .reason = "signal 11"};
    expect_regression(1, "is now crashed (signal 11)");
    make_quiet_pair();
    after->cases.items[0].used.model_hash = "abd";
    expect_regression(1, "model hash was abc");
    make_quiet_pair();
    after->devices.items[0].type = DEVICE_CPU;
    expect_regression(4, "its device is gone");
    make_quiet_pair();
    LIST_EACH (result, &summary->inputs) {
        struct leak *leak = record_add(&leak_record, &result->leaks, &error);
        leak->spec = result->cases.items[0].spec;
        leak->verdict = result == after ? GROWTH_LEAK : GROWTH_CLEAN;
    }
    expect_regression(0, "it was clean, and is now leak");
}

Test(compare, answers_peaks_and_limits_are_covered)
{
    make_quiet_pair();
    LIST_EACH (result, &summary->inputs) {
        *LIST_ADD(&result->checks, &error) = (struct check){
            "peak.fp32", "acme-gpu0", NULL, {0}, result == after ? 1e12 : 2e12, "FLOP/s", NULL};
        *LIST_ADD(&result->checks, &error) =
            (struct check){"answers.barriers",
                           "acme-gpu0",
                           NULL,
                           {.outcome = result == after ? OUTCOME_WRONG : OUTCOME_OK},
                           NAN,
                           NULL,
                           NULL};
    }
    after->devices.items[0].max_allocation_bytes /= 2;
    expect_regression(0, "answers.barriers: its outcome was ok, and is now wrong");
    expect_finding(summary, "slower", SEVERITY_FAULT, "peak.fp32 is 2.00 times");
    expect_finding(summary, "limit-lowered", SEVERITY_FAULT, "from 1 GiB to 512 MiB");
}

Test(compare, another_workload_is_incomparable_and_another_build_is_stated)
{
    make_quiet_pair();
    after->workload_version++;
    after->build_id = "1234";
    after->cases.items[0].used.model_hash = "abd";
    compare_inputs(summary, &error);
    cr_assert(count_times(COMPARISON_INCOMPARABLE) == 8 && summary->unanswered);
    expect_finding(summary, "other-build", SEVERITY_NOTE, "1234");
}
