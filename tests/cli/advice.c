/* Failures whose cause an experiment can find, and advice that must work when it is followed. */
#include "tests/support/shell.h"

#define STUB " --engine $FAKES/stub_engine.so --rows 100 --columns 3 --trees 4"
#define BENCH " treeprobe bench --repeats 1" STUB
#define DYING " OPENCL_LAYERS=$FAKES/dying_layer.so"
#define OWN_CACHE " POCL_CACHE_DIR=$PWD/cache"

/* Not even root can make a folder in a file. */
#define NO_HOME "unset XDG_CACHE_HOME POCL_CACHE_DIR; touch file; HOME=$PWD/file/home"

TestSuite(advice, .init = scratch_enter, .fini = scratch_leave);

Test(advice, a_spoiled_kernel_cache_is_named_by_its_path_and_left_alone)
{
    static const char *const commands[][2] = {
        {BENCH " --device pocl-cpu0 --depth 2,3", "crash"},
        {" treeprobe leak --device pocl-cpu0 --loops training" STUB, "crash"},
        {" treeprobe verify --quick --device pocl-cpu0", "driver-crash"},
    };
    write_file("cache/spoiled", "");
    const char *advice = shell("printf \"Delete the cached kernels in $PWD/cache\"").out;
    for (size_t i = 0; i < COUNT_OF(commands); i++) {
        const struct result *result = measure(1, DYING OWN_CACHE "%s", commands[i][0]);
        expect_finding(result, commands[i][1], SEVERITY_FAULT, advice);
        expect_finding(result, commands[i][1], SEVERITY_FAULT,
                       "Its log says \"error: a cached kernel is damaged\".");
        cr_expect_eq(finding_count(&result->findings, SEVERITY_FAULT), 1);
    }
    cr_assert_eq(shell("test -f cache/spoiled").code, 0);
    measure(0, "rm -r cache;" DYING OWN_CACHE BENCH " --device pocl-cpu0");
}

Test(advice, a_failure_on_a_device_is_tried_on_the_cpu_and_adds_no_case)
{
    const struct result *result =
        measure(1, DYING OWN_CACHE " FAULT=no-memory" BENCH " --device pocl-cpu0");
    expect_finding(result, "crash", SEVERITY_FAULT,
                   "An empty kernel cache does not help. The same case works on the CPU.");
    expect_finding(result, "crash", SEVERITY_FAULT, "Train on the CPU");
    cr_assert(result->cases.count == 1 && result->cases.items[0].samples.count == 0);
    result = measure(1, "FAULT=fail-from=1" BENCH " --device pocl-cpu0");
    expect_finding(result, "error", SEVERITY_FAULT, "fails on the CPU too");
    cr_expect(!text_has(all_findings(result), "Train on the CPU"));
}

Test(advice, a_failure_that_does_not_come_back_is_not_blamed_on_the_cache)
{
    const struct result *result =
        measure(1, OWN_CACHE " FAULT=crash-once" BENCH " --device pocl-cpu0");
    expect_finding(result, "crash", SEVERITY_FAULT, "comes and goes");
    cr_expect(!text_has(all_findings(result), "Delete"));
}

Test(advice, a_library_that_cannot_write_in_home_gets_that_folder_named)
{
    const struct result *result = measure(1, NO_HOME " FAULT=needs-home" BENCH " --device cpu");
    expect_finding(result, "crash", SEVERITY_FAULT, "/file/home, and works with a writable");
    expect_finding(result, "crash", SEVERITY_FAULT, "Set HOME to a writable folder");
    expect_finding(result, "crash", SEVERITY_FAULT, "what():  Not a directory");
    result = measure(1, NO_HOME " FAULT=fail-from=1" BENCH " --device cpu");
    cr_expect(!text_has(finding_of(result, "error")->advice, "HOME"), "%s", all_findings(result));
}

Test(advice, a_device_that_is_missing_for_want_of_a_cache_gets_that_folder_named)
{
    const struct result *result = measure(0, NO_HOME " treeprobe probe");
    expect_finding(result, "no-device", SEVERITY_WARNING, "/file/home, and works with a writable");
    expect_finding(result, "no-device", SEVERITY_WARNING, "Set HOME to");
    expect_finding(measure(0, "POCL_CACHE_DIR=$PWD/file/cache treeprobe probe"), "no-device",
                   SEVERITY_WARNING, "Set POCL_CACHE_DIR to");
}

Test(advice, the_wait_policy_is_named_only_if_another_helps)
{
    const char *bench = "treeprobe bench --device cpu --threads 1,2 --repeats 2 --trainings 1" STUB;
    const struct result *result = measure(0, "KMP_BLOCKTIME=0 FAULT=wake-us=20000 %s", bench);
    expect_finding(result, "too-many-threads", SEVERITY_WARNING,
                   "Unset KMP_BLOCKTIME, and set OMP_WAIT_POLICY=active.");
    cr_expect(!text_has(all_findings(result), "suspect"));
    cr_expect(result->cases.count == 2 && result->cases.items[1].samples.count == 2);
    expect_finding(measure(0, "FAULT=contend-us=20000 %s", bench), "too-many-threads",
                   SEVERITY_WARNING, "Another wait policy does not help.");
}

#define ON_TABLE "treeprobe bench --device cpu --threads 1 --repeats 1 --trees 3 --data"

/* Every fifth row is held out, so there are 400 to train on. */
Test(advice, the_advised_rows_are_accepted_for_the_users_table)
{
    shell(
        "awk 'BEGIN { print \"a,b,y\"; for (i = 0; i < 500; i++) print i * 7 %% 13 \",\" i * 5 %% "
        "11 \",\" i * 3 %% 17 }' >all.csv");
    const struct result *result = measure(0, ON_TABLE " all.csv");
    const char *whole_id = text_copy(result->cases.items[0].id);
    EXPECT_IN(explanation_of(result, "costs"), "`--rows 40,400`");

    result = measure(0, ON_TABLE " all.csv --rows 40,400");
    cr_expect_eq(result->cases.items[0].spec.rows, 40);
    cr_expect_str_eq(result->cases.items[1].id, whole_id);

    struct outcome_of_run run = shell(ON_TABLE " all.csv --rows 40,401");
    cr_expect_eq(run.code, 2);
    EXPECT_IN(run.err, "--rows 401 is more than all.csv has: 400 rows to train on");
}

#ifndef __SANITIZE_ADDRESS__ /* which reserves terabytes of address space */
Test(advice, a_failed_allocation_under_a_limit_is_a_shortage_in_every_command)
{
    static const char *const commands[] = {
        BENCH " --device pocl-cpu0",
        " treeprobe leak --device pocl-cpu0 --loops training" STUB,
        " treeprobe verify --quick --device pocl-cpu0",
    };
    for (size_t i = 0; i < COUNT_OF(commands); i++) {
        const struct result *result =
            measure(3, "ulimit -v 16777216; FAULT=no-memory" DYING "%s", commands[i]);
        expect_finding(result, "skipped", SEVERITY_WARNING, "ran out of memory");
        expect_finding(result, "skipped", SEVERITY_WARNING, "ulimit -v allows 16 GiB");
    }
}
#endif
