/* The part of `run` that tries the installed libraries. A fake is installed as LightGBM. */
#include "base/os/clock.h"
#include "bench/commands/libraries/sampling.h"
#include "bench/commands/timing/sample.h"
#include "tests/support/shell.h"

TestSuite(libraries, .init = scratch_enter, .fini = scratch_leave);

/* The python3 here finds nothing, and a library path keeps the system's folders from being listed.
 */
static const char *with_lightgbm(const char *fake)
{
    write_file("bin/python3", "#!/bin/sh\nexit 1\n");
    cr_assert_eq(shell("chmod +x bin/python3; ln -sf $FAKES/%s.so lib_lightgbm.so", fake).code, 0);
    return "unset VIRTUAL_ENV CONDA_PREFIX; export PATH=$PWD/bin:$PATH LD_LIBRARY_PATH=$PWD;";
}

#define RUN " treeprobe run --quick -o r.json --parts "

static const char *coverage_of(const struct result *result)
{
    const char *rows = NULL;
    LIST_EACH (row, &result->libraries)
        rows = text_join(rows, "; ",
                         text_format("%s on %s: %s", row->engine, text_or(row->device, "nothing"),
                                     row->was_tested ? "tested" : row->reason));
    return rows;
}

Test(libraries, each_device_is_tested_or_has_a_reason)
{
    const struct result *result = measure(0, "%s" RUN "libraries", with_lightgbm("stub_lightgbm"));
    EXPECT_IN(coverage_of(result), "xgboost on nothing: not installed; lightgbm on cpu: tested; "
                                   "lightgbm on pocl-cpu0: not built for OpenCL");
    const struct bench_case *item = result->cases.items;
    cr_assert(item->is_extra && item->samples.count == 3 && item->spec.training.bins == 255);
    cr_expect(result->controls.count > 0 && !result->unanswered);
    result = measure(0, "%s FAULT=falls-back" RUN "libraries", with_lightgbm("stub_lightgbm"));
    EXPECT_IN(coverage_of(result), "lightgbm on pocl-cpu0: fell back to the CPU");
}

Test(libraries, one_that_fails_is_a_fault_and_gets_no_leak_check)
{
    const struct result *result = measure(1, "%s" RUN "libraries,leak --device cpu --cycles 32",
                                          with_lightgbm("aborting_lightgbm"));
    EXPECT_IN(coverage_of(result), "lightgbm on cpu: tested");
    expect_finding(result, "crash", SEVERITY_FAULT, "lightgbm on cpu");
    cr_assert_eq(result->leaks.count, 1);
    cr_expect(case_is_reference(&result->leaks.items[0].spec));
}

Test(libraries, one_that_was_named_gets_no_extra_case)
{
    const struct result *result =
        measure(0, "%s" RUN "bench,libraries --device cpu --engine lightgbm --rows 100 --repeats 1",
                with_lightgbm("stub_lightgbm"));
    cr_assert(result->cases.count == 1 && !result->cases.items[0].is_extra);
    EXPECT_IN(coverage_of(result), "lightgbm on cpu: tested");
}

Test(libraries, a_silence_as_long_as_the_timeout_is_a_hang)
{
    expect_finding(measure(1, "%s FAULT=hangs" RUN "libraries --device cpu --timeout 2",
                           with_lightgbm("stub_lightgbm")),
                   "hang", SEVERITY_FAULT, "lightgbm on cpu");
}

Test(libraries, a_case_without_time_is_skipped)
{
    struct request request = {.timeout_s = 120};
    struct case_spec spec = {.engine = "lightgbm", .device = CPU_DEVICE, .threads = 1};
    struct suite suite;
    struct error error = {0};
    workload_set_defaults(&spec, WORKLOAD_TREES);
    cr_assert(suite_open(&suite, &request, RESULT_RUN, NULL, &error));
    struct bench_case *item =
        case_add(&suite.result, &spec, (struct memory_room){.bytes = INFINITY}, &error);
    item->is_extra = true;
    cr_assert(sample_extra_cases(&suite, clock_seconds(), &error));
    cr_expect(item->status.outcome == OUTCOME_SKIPPED && !item->status.is_pending);
    EXPECT_IN(item->status.reason, "no time");
    suite_close(&suite);
}
