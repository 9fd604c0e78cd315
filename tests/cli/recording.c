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

/* The sides' pools stand for two that chance has given other tasks. */
Test(recording, of_a_pool_is_compared_only_if_it_holds_every_call)
{
    write_file("sklearn/__init__.py", "");
    write_file("sklearn/tree.py", "class Tree:\n    def predict(self, X): return X\n");
    write_file("pool.py", "import os, sys, threading, sklearn.tree\n"
                          "def work():\n"
                          "    for row in range(int(sys.argv[1])):\n"
                          "        sklearn.tree.Tree().predict([row + int(os.getenv('V', 0))])\n"
                          "threading.Thread(target=work).start()\n");
    const char *ab =
        "treeprobe ab --b V=100 --repeats 2 --threshold 9000 --duration 0.1 -- python3 pool.py";
    EXPECT_IN(shell("%s 19", ab).out, "fault [other-answer]");
    const char *text = shell("%s 20", ab).out;
    EXPECT_IN(text, "as a worker made more than 19 such calls");
    cr_expect(!text_has(text, "other-answer"), "%s", text);
}
