#include "reports/analysis/checks.h"
#include "tests/support/shell.h"

static const struct check *check_of(const struct result *result, const char *id)
{
    LIST_EACH (check, &result->checks)
        if (text_equal(check->id, id) && text_equal(check->device, "pocl-cpu0"))
            return check;
    cr_assert_fail("no check %s", id);
    return NULL;
}

TestSuite(verify, .init = scratch_enter, .fini = scratch_leave);

Test(verify, a_small_odd_but_sound_card_passes)
{
    static const char *const figures[] = {"peak.fp32",
                                          "peak.fp64",
                                          "peak.bandwidth",
                                          "peak.upload",
                                          "peak.download_pinned",
                                          "peak.launch_waited",
                                          "peak.local_atomics",
                                          "peak.build_cold",
                                          "peak.build_cached",
                                          "work_groups.32",
                                          "preferred_multiple",
                                          "timer",
                                          "fp32.divide",
                                          "fp64.exp"};
    const struct result *result = measure(
        0, "faulty "
           "memory=20000000,claim=5100000,allow=5100000,dirty-buffers,group-limit=256,failed-query "
           "treeprobe verify --quick --device cpu,pocl-cpu0");
    for (size_t i = 0; i < COUNT_OF(figures); i++)
        cr_expect_gt(check_of(result, figures[i])->value, 0, "%s", figures[i]);
    cr_expect(check_value(result, "cpu", "peak.system_call") > 0 &&
              check_value(result, "cpu", "peak.bandwidth") > 0);
    cr_expect(check_of(result, "allocation.verified")->value == 5100000 &&
              check_of(result, "allocation.buffers")->value == 3);
    EXPECT_IN(check_of(result, "allocation.beyond_claim")->detail, "does not work");
    EXPECT_IN(check_of(result, "allocation.claimed_with_variables")->detail,
              "POCL_MEMORY_LIMIT=1024 raises");
    cr_expect_eq(check_of(result, "work_groups.1024")->status.outcome, OUTCOME_SKIPPED);
    expect_finding(result, "buffer-contents", SEVERITY_NOTE, "did not come zeroed");
}

Test(verify, each_fault_is_named_and_the_other_checks_go_on)
{
    const struct result *result = measure(
        1,
        "FAULT_FROM='done < trips' FAULT_TO='done < min(trips, 65535U)' "
        "faulty misoptimise,wrap=16777216,timer-zero treeprobe verify --quick --device pocl-cpu0");
    expect_finding(result, "wrong-result", SEVERITY_FAULT,
                   "element 0 is 65535, not 100000; it is right with optimisation off");
    expect_finding(result, "allocation-limit", SEVERITY_FAULT, "only about 16 MiB works");
    expect_finding(result, "timer", SEVERITY_FAULT, "took 0 s");
    cr_assert_eq(finding_count(&result->findings, SEVERITY_FAULT), 3, "%s", all_findings(result));
}

Test(verify, a_driver_that_crashes_at_every_build_is_one_finding)
{
    const struct result *result =
        measure(1, "faulty crash-build treeprobe verify --quick --device pocl-cpu0");
    expect_finding(result, "driver-crash", SEVERITY_FAULT,
                   "on pocl-cpu0 crashed in the phase \"build\"");
    cr_assert_eq(finding_count(&result->findings, SEVERITY_FAULT), 1, "%s", all_findings(result));
}

Test(verify, bfgs_converges_everywhere_and_splits_its_matrix)
{
    const struct result *result = measure(0, "faulty claim=100000,allow=100000 treeprobe bench "
                                             "--workload bfgs --quick --parameters 2,70,300 "
                                             "--device cpu,pocl-cpu0 --threads 1,3 --repeats 1");
    cr_assert_eq(result->cases.count, 9);
    LIST_EACH (item, &result->cases)
        cr_assert(item->status.outcome == OUTCOME_OK && item->used.largest_gradient < 1e-10 &&
                      item->loss < 1e-15 && item->samples.items[0].iteration_s > 0,
                  "%s", item->id);
    EXPECT_IN(explanation_of(result, "crossover"), "parameters");
    EXPECT_IN(explanation_of(result, "bandwidth"), "of the memory bandwidth measured");
}

Test(verify, bfgs_without_fp64_is_skipped_and_a_wrong_update_gets_no_time)
{
    const char *bench = "treeprobe bench --workload bfgs --parameters 64 --device pocl-cpu0";
    expect_finding(measure(3, "faulty no-fp64 %s", bench), "skipped", SEVERITY_WARNING, "no fp64");
    const struct result *result = measure(
        1,
        "FAULT_FROM='partial[item] = sums;' FAULT_TO='partial[item] = -sums;' faulty miscompile %s",
        bench);
    expect_finding(result, "wrong-result", SEVERITY_FAULT, "did not converge");
    cr_assert_eq(result->cases.items[0].samples.count, 0);
}
