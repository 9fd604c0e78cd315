/* Which Python, and whose libraries, a command uses. */
#include "tests/support/shell.h"

#define LIGHTGBM " bench --engine lightgbm --device cpu --rows 100 --repeats 1 --threads 1"

/* An environment that keeps its library where conda does. The library aborts, and the case says
 * which one it was. */
static void make_environment(void)
{
    scratch_enter();
    cr_assert_eq(shell("python3 -m venv --without-pip env && python3 -m venv --without-pip bare && "
                       "cp $FAKES/aborting_lightgbm.so env/lib/lib_lightgbm.so")
                     .code,
                 0);
}

TestSuite(interpreter, .init = make_environment, .fini = scratch_leave);

static const char *library_of(const char *command)
{
    return measure(1, "unset VIRTUAL_ENV CONDA_PREFIX PYTHONPATH; %s", command)
        ->cases.items[0]
        .spec.library;
}

Test(interpreter, on_the_path_is_asked_even_if_it_is_not_activated)
{
    EXPECT_IN(library_of("PATH=$PWD/env/bin:$PATH treeprobe" LIGHTGBM), "/env/lib/lib_lightgbm.so");
}

Test(interpreter, that_is_named_gives_its_own_library_or_none)
{
    EXPECT_IN(library_of("treeprobe" LIGHTGBM " --python env/bin/python"),
              "/env/lib/lib_lightgbm.so");
    struct outcome_of_run run =
        shell("PYTHONPATH= VIRTUAL_ENV=$PWD/env treeprobe" LIGHTGBM " --python bare/bin/python");
    cr_expect_eq(run.code, 3);
    EXPECT_IN(run.err, "bare/bin/python has no lightgbm");
}

Test(interpreter, beside_an_installed_treeprobe_is_used_unless_that_is_a_tool_of_pipx)
{
    shell("cp $(command -v treeprobe) env/bin; cp $(command -v treeprobe) bare/bin; touch "
          "bare/pipx_metadata.json;"
          "cp env/lib/lib_lightgbm.so bare/lib");
    EXPECT_IN(library_of("env/bin/treeprobe" LIGHTGBM), "/env/lib/lib_lightgbm.so");
    EXPECT_IN(library_of("PATH=$PWD/env/bin:$PATH bare/bin/treeprobe" LIGHTGBM),
              "/env/lib/lib_lightgbm.so");
}
