#include "tests/support/screen.h"
#include "tests/support/shell.h"

#include <math.h>
#include <stdlib.h>

#define CHECK "treeprobe check --store s --duration 0.3"
#define STUB                                                                                       \
    " --parts bench --engine $FAKES/stub_engine.so --device cpu --threads 1 --rows 1000 --trees 5" \
    " --quick --trainings 1"

/* No real noise reaches this threshold, so only a planted slowdown shows. */
#define CALM " --threshold 2000%%"

TestSuite(checking, .init = scratch_enter, .fini = scratch_leave);

static size_t count_history(void)
{
    return strtoul(shell("ls s/history | wc -l").out, NULL, 10);
}

Test(checking, later_calls_run_the_baselines_cases_and_leave_it_alone)
{
    struct outcome_of_run first = shell("FAULT=work=100 " CHECK STUB " && cp s/baseline.json kept");
    EXPECT_IN(first.out, "This is now the baseline");
    const struct result *result = measure(0, "FAULT=work=100 " CHECK CALM);
    cr_assert(result->inputs.count == 2 && result->inputs.items[1].cases.count == 1);
    cr_expect_gt(result->inputs.items[0].cases.items[0].samples.count, 3);
    EXPECT_IN(shell("treeprobe report s/latest.json --format text").out,
              "could have missed a slowdown of up to");
    cr_expect_eq(shell("cmp kept s/baseline.json && grep -q '<html' s/history.html").code, 0);
    cr_expect_eq(count_history(), 2);
}

Test(checking, a_slowdown_is_timed_again_and_stays_until_it_is_accepted)
{
    shell("FAULT=work=1 " CHECK STUB);
    const struct result *result = measure(1, "FAULT=work=30000 " CHECK CALM);
    expect_finding(result, "slower", SEVERITY_FAULT, "check --accept");
    cr_expect_geq(result->inputs.items[1].cases.items[0].samples.count, 5);
    measure(0, "FAULT=work=30000 " CHECK " --accept");
    measure(0, "FAULT=work=30000 " CHECK CALM);
}

Test(checking, a_slow_start_gets_fewer_samples_unless_the_case_is_slower)
{
    shell("FAULT=work=300,start-us=250000 " CHECK STUB);
    const struct result *result = measure(0, "FAULT=work=1,start-us=250000 " CHECK CALM);
    cr_expect_eq(result->inputs.items[1].cases.items[0].samples.count, 2);
    result = measure(1, "FAULT=work=100000,start-us=250000 " CHECK CALM);
    cr_expect_geq(result->inputs.items[1].cases.items[0].samples.count, 5);
}

Test(checking, only_a_slower_case_has_its_phases_profiled)
{
    shell(CHECK " --parts bench --device opencl --rows 1000 --trees 2 --depth 2 --quick");
    const struct result *result = measure(0, CHECK CALM);
    cr_expect_eq(result->inputs.items[1].cases.items[0].profile.parts.count, 0);
    result = measure(1, "faulty delay=20000 " CHECK " --threshold 300%%");
    cr_expect_gt(result->inputs.items[1].cases.items[0].profile.parts.count, 0);
}

Test(checking, a_fault_that_comes_back_is_a_regression)
{
    shell(CHECK STUB);
    expect_finding(measure(1, "FAULT=fail-from=3 " CHECK), "regression", SEVERITY_FAULT,
                   "too many");
}

Test(checking, a_fault_that_does_not_come_back_is_a_warning)
{
    shell(CHECK STUB);
    const struct result *result = measure(0, "touch once; FAULT=fail-once " CHECK CALM);
    cr_expect_eq(finding_count(&result->findings, SEVERITY_FAULT), 0);
    expect_finding(result, "unconfirmed", SEVERITY_WARNING, "went wrong once");
    struct outcome_of_run run =
        shell("touch once; FAULT=fail-once " CHECK CALM " --fail-on warning");
    cr_expect_eq(run.code, 1);
    EXPECT_IN(run.out, "stub on cpu failed, but not every time.");
}

Test(checking, other_flags_and_a_damaged_baseline_are_refused_with_the_way_on)
{
    shell(CHECK STUB "; cp s/baseline.json kept");
    struct outcome_of_run run = shell(CHECK " --rows 2000");
    cr_expect_eq(run.code, 2);
    EXPECT_IN(run.err, "add --accept");
    cr_expect_eq(shell(CHECK " -o s/baseline.json").code, 2);
    cr_expect_eq(shell("cmp kept s/baseline.json").code, 0);
    run = shell("echo '{' >s/baseline.json; " CHECK);
    cr_expect_eq(run.code, 2);
    EXPECT_IN(run.err, "treeprobe check --accept");
    measure(0, CHECK STUB " --accept");
}

Test(checking, the_store_is_under_the_state_folder_and_keeps_paths_that_work_from_anywhere)
{
    shell("cp $FAKES/stub_engine.so .; XDG_STATE_HOME=$PWD/state treeprobe check --duration 0.1 "
          "--parts bench --engine ./stub_engine.so --device cpu --rows 1000 --trees 5 --quick");
    measure(0, "export XDG_STATE_HOME=$PWD/state; cd state/treeprobe; treeprobe check --duration "
               "0.1" CALM);
}

Test(checking, a_second_call_and_a_kill_leave_the_store_whole)
{
    shell(CHECK STUB "; cp s/baseline.json kept");
    struct outcome_of_run run =
        shell("treeprobe check --store s --accept --repeats 1000" STUB " 2>/dev/null & "
              "until [ -e s/unfinished.json ]; do sleep 0.02; done; " CHECK
              "; code=$?; kill -9 $!; wait; exit $code");
    cr_expect_eq(run.code, 3);
    EXPECT_IN(run.err, "another check is running");
    cr_expect_eq(shell("cmp kept s/baseline.json").code, 0);
    measure(0, CHECK CALM);
    cr_expect_eq(count_history(), 2);
}

#define TINY " --quick --rows 50 --columns 3 --trees 2 --depth 2 --threads 1"

Test(checking, a_fault_of_a_driver_that_the_baseline_lacks_is_a_fault)
{
    shell("mkdir none; OCL_ICD_VENDORS=$PWD/none " CHECK " --parts bench --device all" TINY);
    expect_finding(measure(1, "faulty fail-build " CHECK CALM), "regression", SEVERITY_FAULT,
                   "the baseline does not have it, and its outcome is error");
}

/* Beside other tests there may be no verdict, but the controls still show which service it was. */
Test(checking, the_controls_see_a_dearer_allocator)
{
    shell("FAULT=work=30000 " CHECK STUB " --repeats 12");
    const struct result *result = measure(
        ANY_VERDICT, "FAULT=work=30000 DEARER=allocator=1000 LD_PRELOAD=$FAKES/dearer.so " CHECK);
    size_t services = 0;
    LIST_EACH (row, &result->comparisons)
        if (row->kind == OF_SERVICE) {
            services++;
            cr_expect(row->ratio > 10 || !text_equal(row->id, "service/allocation"));
        }
    cr_expect_eq(services, 4);
    const struct result *now = result_newest(result);
    bool has_two_cpus = fact_number(&now->environment, "cpu.usable") > 1;
    cr_expect_eq(now->controls.items[0].handover_s > 0, has_two_cpus);
    cr_expect_not(isnan(result->earlier_checks));
}
