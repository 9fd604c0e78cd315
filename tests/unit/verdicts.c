/* What a comparison says when the machine, the hardware or the neighbours changed. */
#include "reports/compare/answer.h"
#include "reports/compare/compare.h"
#include "reports/compare/scores.h"
#include "reports/result/schema.h"
#include "tests/support/made_up.h"
#include "tests/support/shell.h"

#include <stdlib.h>

static struct error error;
static struct result *summary, *before, *after;

static void make_pair(void)
{
    struct simulation machine = {.seed = 3, .jitter = 0.005};
    summary = made_up_summary();
    made_up_input(summary, &machine, 1);
    after = made_up_input(summary, &machine, 1);
    before = after - 1;
}

TestSuite(verdicts, .init = make_pair);

static void slow_case(struct bench_case *item, double prepare, double boost)
{
    LIST_EACH (sample, &item->samples) {
        sample->prepare_s *= prepare;
        sample->boost_s *= boost;
    }
}

static void slow_machine(double factor, double chain)
{
    LIST_EACH (item, &after->cases)
        slow_case(item, factor, factor);
    LIST_EACH (control, &after->controls) {
        control->compute_s *= factor;
        control->memory_s *= factor;
        control->threads_s *= factor;
        control->chain_s *= chain;
    }
}

/* The headline and its grounds. */
static const char *answer(void)
{
    compare_inputs(summary, &error);
    enum severity severity;
    const char *text = comparison_headline(summary, &severity);
    text_list grounds = {0};
    comparison_grounds(summary, &grounds, &error);
    LIST_EACH (sentence, &grounds)
        text = text_join(text, " ", *sentence);
    free(grounds.items);
    return text;
}

static size_t faults(void)
{
    return finding_count(&summary->findings, SEVERITY_FAULT);
}

Test(verdicts, a_machine_that_is_slower_all_over_is_slower_with_its_suspects)
{
    slow_machine(1.3, 1.3);
    fact_add_text(&before->environment, "cpu.governor", "performance", &error);
    fact_add_text(&after->environment, "cpu.governor", "powersave", &error);
    EXPECT_IN(answer(), "The whole machine is slower: training takes 1.30 times");
    cr_expect_eq(faults(), 1);
    expect_finding(summary, "slower", SEVERITY_FAULT,
                   "the CPU governor went from performance to powersave");
    expect_finding(summary, "machine-slower", SEVERITY_WARNING, "1.30 times");
}

Test(verdicts, a_guests_clock_that_is_a_little_slower_is_no_fault_and_no_all_clear)
{
    slow_machine(1.15, 1.15);
    answer();
    cr_expect(faults() == 0 && summary->unanswered);
    expect_finding(summary, "noisy", SEVERITY_WARNING, "arithmetic takes 1.15 times as long");
}

Test(verdicts, results_of_the_first_release_show_it_without_the_chain)
{
    slow_machine(7, NAN);
    EXPECT_IN(answer(), "The whole machine is slower: training takes 6.99");
}

Test(verdicts, on_bare_metal_no_unseen_neighbour_excuses_a_slowdown)
{
    slow_machine(1.5, 1);
    fact_add_text(&after->environment, "os.hypervisor", "none", &error);
    EXPECT_IN(answer(), "slower");
    cr_expect_gt(faults(), 0);
}

Test(verdicts, a_neighbour_that_takes_only_bandwidth_is_no_regression)
{
    slow_case(&after->cases.items[3], 1.36, 1.36);
    LIST_EACH (control, &after->controls)
        control->memory_s *= 1.5;
    answer();
    cr_expect_eq(faults(), 0);
}

Test(verdicts, other_load_accounts_for_a_slow_machine_and_leaves_check_unanswered)
{
    slow_machine(3, 3);
    LIST_EACH (control, &after->controls)
        control->other_load_cpus = 2;
    summary->kind = RESULT_CHECK;
    EXPECT_IN(answer(), "too busy to judge");
    cr_expect(faults() == 0 && summary->unanswered);
    expect_finding(summary, "noisy", SEVERITY_WARNING, "took 2.0 CPUs");
}

Test(verdicts, check_gives_no_all_clear_while_most_cases_look_slower)
{
    slow_machine(1.5, 1);
    summary->kind = RESULT_CHECK;
    EXPECT_IN(answer(), "This comparison could have missed a slowdown of up to 6");
    cr_expect(faults() == 0 && summary->unanswered);
    expect_finding(summary, "noisy", SEVERITY_WARNING, "look slower");
}

static struct bench_case *make_large_gpu_case(void)
{
    before->cases.items[7].spec.rows = after->cases.items[7].spec.rows = 10000000;
    return &after->cases.items[7];
}

Test(verdicts, another_processor_is_said_first_and_does_not_blur_the_gpus_own_work)
{
    slow_case(make_large_gpu_case(), 1.1, 1);
    fact_add_number(&before->environment, "cpu.l3_cache", 0x1p28, "bytes", &error);
    fact_add_number(&after->environment, "cpu.l3_cache", 0x1p27, "bytes", &error);
    const char *text = answer();
    cr_expect(text_starts_with(text, "The processor has changed."), "%s", text);
    EXPECT_IN(text, "The GPU's own work is the same");
    cr_expect(!summary->unanswered);
}

Test(verdicts, another_pci_id_is_another_gpu_and_another_name_alone_is_not)
{
    after->devices.items[0].name = "Acme 100 (rev. B)";
    cr_expect(text_starts_with(answer(), "Nothing broke"));
    make_pair();
    fact_add_text(&before->devices.items[0].facts, "pci_id", "10de:2330", &error);
    fact_add_text(&after->devices.items[0].facts, "pci_id", "10de:2335", &error);
    cr_expect(text_starts_with(answer(), "The GPU has changed."));
}

Test(verdicts, five_percent_more_of_the_gpus_own_work_is_found)
{
    slow_case(make_large_gpu_case(), 1, 1.05);
    answer();
    expect_finding(summary, "slower", SEVERITY_FAULT, "The GPU's own work takes 1.0");
}

Test(verdicts, another_program_on_the_gpu_is_named_and_is_no_regression)
{
    struct bench_case *item = make_large_gpu_case();
    slow_case(item, 2, 2);
    LIST_EACH (sample, &item->samples) {
        sample->other_gpu_share = 0.8;
        sample->other_gpu_programs = "python3 (process 7)";
    }
    answer();
    cr_expect(faults() == 0 && summary->unanswered);
    expect_finding(summary, "noisy", SEVERITY_WARNING, "acme-gpu0");
    expect_finding(summary, "noisy", SEVERITY_WARNING, "python3 (process 7)");
}

Test(verdicts, a_remedy_that_was_tried_is_the_advice_on_a_regression)
{
    after->cases.items[7].status = (struct status){.outcome = OUTCOME_WRONG,
                                                   .reason = "another hash",
                                                   .notes = {.remedy = "Delete the cache."}};
    EXPECT_IN(answer(), "Something broke: reference on acme-gpu0");
    cr_expect_str_eq(summary->findings.items[0].advice, "Delete the cache.");
}

Test(verdicts, a_case_that_was_put_off_is_not_broken)
{
    after->cases.items[7].status = status_put_off("other programs leave 1 GiB free");
    EXPECT_IN(answer(), "other programs leave 1 GiB free");
    cr_expect_eq(faults(), 0);
}

Test(verdicts, what_only_a_newer_release_records_changes_nothing)
{
    answer();
    struct comparison plain = summary->comparisons.items[0];
    make_pair();
    fact_add_text(&after->environment, "cpu.id", "family 6 model 207", &error);
    struct bench_case *extra = record_add(&case_record, &after->cases, &error);
    extra->spec = after->cases.items[0].spec;
    extra->spec.engine = "lightgbm";
    extra->is_extra = true;
    extra->used.library = "/lib/lib_lightgbm.so";
    for (int i = 1; i < 9; i++) {
        struct sample *sample = record_add(&sample_record, &extra->samples, &error);
        sample->prepare_s = sample->boost_s = i;
    }
    answer();
    cr_expect(summary->changes.count == 0 && summary->findings.count == 0);
    cr_expect_eq(summary->comparisons.items[0].ratio_high, plain.ratio_high);
}

Test(verdicts, changes_are_few_and_plain_and_a_higher_limit_is_not_faster)
{
    for (int i = 0; i < 40; i++)
        fact_add_text(&after->environment, text_format("library.lib%d", i), "/usr/lib/x", &error);
    after->devices.items[0].driver_version =
        "7.1 Linux, Release, RELOC, SPIR-V, LLVM 20.1.8, SLEEF, DISTRO, POCL_DEBUG";
    after->devices.items[0].max_allocation_bytes *= 2;
    EXPECT_IN(
        answer(),
        "the driver of acme-gpu0 went from 1.0 to 7.1; and 40 more changes (--all lists them)");
    LIST_EACH (row, &summary->comparisons)
        cr_expect_neq(row->verdict, COMPARISON_FASTER, "%s", row->id);
}

Test(verdicts, a_slowdown_of_most_samples_has_one_ratio_in_a_verdict_and_in_a_score)
{
    LIST_EACH (item, &after->cases)
        for (size_t i = 1; i < item->samples.count; i++) {
            item->samples.items[i].prepare_s *= 2;
            item->samples.items[i].boost_s *= 2;
        }
    before->cases.count = after->cases.count = 1;
    EXPECT_IN(answer(), "Training is slower");
    scores_add(summary, &error);
    const struct speed_score *score = &summary->scores.items[summary->scores.count - 1];
    cr_expect_float_eq(summary->comparisons.items[0].ratio, 2, 0.03);
    cr_expect_float_eq(1 / score->total.value, summary->comparisons.items[0].ratio, 1e-9);
}

Test(verdicts, a_headline_does_not_clear_cases_that_were_not_decided)
{
    slow_machine(1.5, 1);
    summary->kind = RESULT_CHECK;
    EXPECT_IN(answer(), "the times are too noisy to tell whether 8 of 8 timed cases got slower");
}

Test(verdicts, a_fault_is_new_unless_the_baseline_has_it_on_the_same_subject)
{
    struct finding fault = finding_make(FINDING_ERROR, "The build failed.", NULL);
    fault.subject = "check/old-gpu0/build";
    finding_add(&before->findings, fault, &error);
    finding_add(&after->findings, fault, &error);
    answer();
    cr_expect_eq(faults(), 0);
    make_pair();
    finding_add(&before->findings, fault, &error);
    fault.subject = "check/new-gpu0/build";
    finding_add(&after->findings, fault, &error);
    EXPECT_IN(answer(), "A fault was found that the baseline does not have.");
}
