#include "tests/support/shell.h"

#include <stdlib.h>

TestSuite(time_limit, .init = scratch_enter, .fini = scratch_leave);

/* It runs itself again, as the test that never ends. Criterion knows its workers by BXFI_MAP. */
Test(time_limit, a_test_that_waits_for_ever_fails_and_leaves_no_process)
{
    if (getenv("SLEEPER"))
        shell("rm -r \"$PWD\"; (setsid sleep 600 & echo $! >\"$SLEEPER\"); sleep 600");
    struct outcome_of_run run = shell("env -u BXFI_MAP SLEEPER=$PWD/id TREEPROBE_TEST_LIMIT=1 "
                                      "treeprobe-tests --filter 'time_limit/*'");
    cr_expect_eq(run.code, 1);
    EXPECT_IN(run.err, "ran past its time limit");
    cr_expect_eq(shell("test -s id && ! grep -s . /proc/$(cat id)/cmdline").code, 0);
}
