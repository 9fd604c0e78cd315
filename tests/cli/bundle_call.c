/* Bundles of a fault in the user's own Python function. */
#include "tests/support/shell.h"

/* An interpreter cannot load the worker's library when that has a sanitizer. */
#ifndef __SANITIZE_ADDRESS__

#define CALL " --call acquisition/payroll.py:salaries"
#define PAGE "tar -xzOf b.tar.gz treeprobe-bundle/report.md"

TestSuite(bundle_call, .init = scratch_enter, .fini = scratch_leave);

static void write_code(const char *body)
{
    write_file("site/shap/__init__.py", "__version__ = '4.5.6'\n");
    write_file("acquisition/payroll.py",
               text_format("import os, sys, warnings\nsys.path.append('site')\nimport shap\n"
                           "open('ran', 'w').close()\nbonus_table = []\n"
                           "def salaries():\n    if os.getenv('BAD'):\n        %s\n",
                           body));
}

static void expect_privacy(void)
{
    cr_assert_eq(shell("tar -tzf b.tar.gz | grep -q result.json").code, 0);
    cr_expect_str_empty(
        shell(
            "gzip -dc b.tar.gz | grep -aE 'acquisition|payroll|salaries|bonus|my_env' | cut -c-300")
            .out);
    EXPECT_IN(shell(PAGE).out, "you need that code");
}

Test(bundle_call, without_the_code_nothing_of_it_is_in_the_bundle)
{
    write_code("bonus_table.append(bytearray(5000))");
    shell("python3 -m venv --without-pip my_env");
    measure(1, "BAD=1 treeprobe leak --cycles 64 --python my_env/bin/python -o r.json" CALL);
    struct outcome_of_run run = shell("rm ran; BAD=1 treeprobe bundle r.json -o b.tar.gz" CALL);
    cr_expect(run.code == 3 && shell("test -e ran").code != 0, "%s", run.out);
    EXPECT_IN(run.out, "measured with another Python");
    expect_privacy();
    EXPECT_IN(shell("BAD=1 treeprobe bundle r.json -o b.tar.gz --trust" CALL).out,
              "It showed again");
    expect_privacy();
    EXPECT_IN(shell(PAGE).out, "Python: 3.");
    EXPECT_IN(shell(PAGE).out, "shap 4.5.6");
    expect_finding(measure(3, "treeprobe replay b.tar.gz --trust"), "cannot-replay",
                   SEVERITY_WARNING, "--call");
    measure(1, "BAD=1 treeprobe replay b.tar.gz" CALL);
    measure(0, "treeprobe replay b.tar.gz" CALL);
}

Test(bundle_call, neither_a_traceback_nor_a_log_gives_a_line_away)
{
    static const char *const bodies[] = {"raise ValueError('no rows')  # bonus",
                                         "warnings.warn('old'); os.abort()  # bonus error"};
    for (size_t i = 0; i < COUNT_OF(bodies); i++) {
        write_code(bodies[i]);
        measure(1, "BAD=1 treeprobe bench --repeats 1 -o r.json" CALL);
        cr_assert_eq(shell("grep -q '# bonus' r.json").code, 0);
        shell("rm ran; BAD=1 treeprobe bundle r.json -o b.tar.gz");
        cr_expect_neq(shell("test -e ran").code, 0);
        expect_privacy();
    }
}

Test(bundle_call, the_code_is_included_only_when_asked_and_run_only_when_trusted)
{
    write_code("raise (ValueError('no rows') if os.getenv('BAD') == '1' else KeyError('label'))");
    measure(1, "BAD=1 treeprobe bench --repeats 1 -o r.json" CALL);
    cr_expect_eq(shell("treeprobe bundle r.json -o b.tar.gz --include-code").code, 2);
    cr_assert_eq(shell("BAD=1 treeprobe bundle r.json -o b.tar.gz --include-code" CALL
                       " && tar -xzOf "
                       "b.tar.gz treeprobe-bundle/user_code.py | cmp - acquisition/payroll.py && "
                       "rm -r acquisition ran")
                     .code,
                 0);
    cr_expect_str_empty(shell("gzip -dc b.tar.gz | grep -a acquisition").out);
    expect_finding(measure(3, "BAD=1 treeprobe replay b.tar.gz"), "cannot-replay", SEVERITY_WARNING,
                   "--trust");
    cr_expect_neq(shell("test -e ran").code, 0);
    measure(1, "BAD=1 treeprobe replay b.tar.gz --trust");
    measure(3, "BAD=2 treeprobe replay b.tar.gz --trust");
    measure(0, "treeprobe replay b.tar.gz --trust");
}

#endif
