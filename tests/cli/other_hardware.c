/* PoCL, dressed up as GPUs that we do not have. */
#include "reports/analysis/checks.h"
#include "tests/support/shell.h"

#define SMALL " --rows 3000 --trees 2 --depth 3 --repeats 1 --trainings 1"

TestSuite(other_hardware, .init = scratch_enter, .fini = scratch_leave);

Test(other_hardware, clover_is_left_out_with_a_note)
{
    const struct result *result =
        measure(0, "faulty gpu,clover,fail-build treeprobe bench --threads 1" SMALL);
    cr_assert(result->cases.count == 1 && case_is_on_cpu(&result->cases.items[0].spec));
    expect_finding(result, "device-unusable", SEVERITY_NOTE, "has OpenCL C 1.1, and 1.2 is needed");
    expect_finding(measure(3, "faulty gpu,clover treeprobe bench --device pocl-gpu0" SMALL),
                   "device-missing", SEVERITY_WARNING, "because its driver has OpenCL C 1.1");
}

Test(other_hardware, a_mali_that_refuses_groups_of_256_gives_the_same_model)
{
    const char *mali = "faulty gpu,group-limit=128,memory=20000000,claim=5100000 treeprobe";
    const struct result *result = measure(0, "%s bench --device cpu,gpu --threads 1" SMALL, mali);
    cr_assert_eq(result->cases.count, 2);
    cr_assert_str_eq(result->cases.items[0].used.model_hash,
                     result->cases.items[1].used.model_hash);
    result = measure(0, "%s bench --device gpu --workload bfgs --parameters 64 --repeats 1", mali);
    cr_assert_eq(result->cases.items[0].status.outcome, OUTCOME_OK);
    result = measure(0, "%s verify --quick --device gpu", mali);
    cr_expect_eq(check_value(result, "pocl-gpu0", "allocation.verified"), 5100000);
    cr_expect_gt(check_value(result, "pocl-gpu0", "peak.fp32"), 0);
    cr_expect_gt(check_value(result, "pocl-gpu0", "work_groups.32"), 0);
}

Test(other_hardware, intels_variable_is_tried_on_a_buffer)
{
    const struct result *result =
        measure(0, "faulty intel,gpu,memory=20000000,claim=5100000,allow=5100000 "
                   "treeprobe verify --quick --device gpu");
    cr_expect(!(check_value(result, "intel-gpu0", "allocation.beyond_claim") > 0));
    cr_expect_eq(check_value(result, "intel-gpu0", "allocation.beyond_claim_with_variables"),
                 6375000);
}
