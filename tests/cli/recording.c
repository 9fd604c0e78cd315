/* What Python writes into a recording. The tests themselves are in recording.py. */
#include "tests/support/shell.h"

#include <stdlib.h>

TestSuite(recording, .init = scratch_enter, .fini = scratch_leave);

static void run_tests(const char *python, const char *names)
{
    struct outcome_of_run run =
        shell("\"%s\" -B \"$SOURCE/tests/cli/recording.py\" %s", python, names);
    cr_assert_eq(run.code, 0, "%s", run.err);
}

static const char *python_with_packages(void)
{
    if (!getenv("TREEPROBE_TEST_PYTHON"))
        cr_skip_test("TREEPROBE_TEST_PYTHON names no interpreter with the libraries");
    return "$TREEPROBE_TEST_PYTHON";
}

Test(recording, holds_plain_values_and_text_files_without_any_package)
{
    run_tests("python3", "Plain TextFiles");
}

Test(recording, holds_arrays_and_tables_by_their_values)
{
    run_tests(python_with_packages(), "Arrays Tables");
}

Test(recording, holds_what_libraries_train_on_predict_and_load)
{
    run_tests(python_with_packages(), "Libraries");
}
