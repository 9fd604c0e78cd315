/* From "it changed" to a proven cause, on tiny packages that are made on the spot. */
#include "reports/result/store.h"
#include "tests/support/screen.h"
#include "tests/support/shell.h"

/* An interpreter cannot load the worker's library when that has a sanitizer. */
#ifndef __SANITIZE_ADDRESS__

#define AB "treeprobe ab --quick --duration 1 --call job.py:job "
#define OFFLINE "export PIP_NO_INDEX=1 PIP_FIND_LINKS=$PWD/wheels TMPDIR=$PWD/tmp; "
#define FILES "find old new -type f -not -name '*.pyc' -printf '%%p %%s %%T@\\n' | sort"
#define IN_BUNDLE(file) "tar -xzOf b.tar.gz treeprobe-bundle/" file

TestSuite(cause, .init = scratch_enter, .fini = scratch_leave);

/* In the code, `sides` makes two environments in which a, b and c change too, and the job. */
static void make(const char *code)
{
    write_file("make.py", text_format("from toy_packages import *\n"
                                      "def sides(old, new, imported):\n"
                                      "    for folder, toys, version in ('old', old, '1.0'), "
                                      "('new', new, '2.0'):\n"
                                      "        others = [Toy(name, version) for name in 'abc']\n"
                                      "        make_environment(folder, others + toys)\n"
                                      "    write_job('job.py', ['a', 'b', *imported])\n"
                                      "%s\n",
                                      code));
    struct outcome_of_run run =
        shell("mkdir -p tmp; PYTHONPATH=$SOURCE/scripts/work python3 -B make.py");
    cr_assert_eq(run.code, 0, "%s", run.err);
}

static void need_pip(void)
{
    if (shell("pip3 --python python3 --help").code != 0)
        cr_skip_test("there is no pip of version 22.3 or later");
}

static void expect_proven(const struct result *result, const char *expected)
{
    const char *names = "";
    LIST_EACH (cause, &result->causes)
        names = cause->proven ? text_join(names, " + ", cause->name) : names;
    cr_expect_str_eq(names, expected, "%s, not %s: %s", names, expected, result->search.summary);
}

Test(cause, a_slowdown_ends_with_its_package_and_a_fix_that_was_tried)
{
    make("sides([Toy('pandas', '2.1')], [Toy('pandas', '3.1', 'time.sleep(0.05)')], ['pandas'])");
    const char *files = shell(FILES).out;
    struct outcome_of_run run = shell(OFFLINE AB "--repeats 3 --a old --b new -o r.json");
    cr_expect_eq(run.code, 1);
    EXPECT_IN(run.out, "Cause: pandas 2.1 -> 3.1. With only pandas put back, it takes");
    EXPECT_IN(run.out, "Next: pin \"pandas==2.1\". That was tried: same answers as before, ");
    expect_answer_within(run.out, 25);
    const char *told_early = strstr(run.err, "of the extra time");
    cr_expect(told_early && told_early < strstr(run.err, "Looking for the cause"), "%s", run.err);
    EXPECT_IN(run.err, "It gives the same answers.");
    EXPECT_IN(run.err, "Looking for the cause among 4 changes");
    cr_expect_str_eq(shell(FILES).out, files);
    cr_expect_str_eq(shell("ls tmp; grep -c '<b>Cause:</b> pandas' r.html").out, "1\n");

    shell("treeprobe bundle r.json -o b.tar.gz");
    EXPECT_IN(shell(IN_BUNDLE("report.md")).out, "- pandas: 2.1 -\\> 3.1");
    cr_expect_str_eq(shell(IN_BUNDLE("requirements-good.txt")).out, "pandas==2.1\n");
    cr_expect_str_eq(shell(IN_BUNDLE("requirements-bad.txt")).out, "pandas==3.1\n");
}

Test(cause, other_answers_may_need_a_package_and_a_variable_together)
{
    make("sides([Toy('d', '1.0')], [Toy('d', '2.0', 'len(os.getenv(\"MODE\", \"\"))')], ['d'])");
    const struct result *result =
        measure(1, AB "--threshold 2000%% --a old --b 'new MODE=hunter2 OTHER=1' -o r.json");
    expect_proven(result, "MODE + d");
    EXPECT_IN(result->search.next_step, "unset MODE. That was tried: same answers as before");
    cr_expect_str_eq(shell("grep -c hunter2 r.json").out, "0\n");
}

Test(cause, packages_that_cannot_part_are_named_as_a_group)
{
    make("check = 'import core; assert core.VERSION == VERSION'\n"
         "sides([Toy('top', '1.0', '0', check, ('core',)), Toy('core', '1.0')],\n"
         "      [Toy('top', '2.0', '1 // 0', check, ('core',)), Toy('core', '2.0')], ['top'])");
    const struct result *result = measure(1, AB "--a old --b new");
    expect_proven(result, "top, core");
    cr_expect_str_eq(result->causes.items->fix, "top==1.0 core==1.0");
    EXPECT_IN(result->search.summary, "which cannot be changed separately: core");
}

Test(cause, a_new_package_is_hidden_from_imports_and_from_the_metadata)
{
    make("sees = 'bool(util.find_spec(\"extra\")) + "
         "len(list(metadata.distributions(name=\"extra\")))'\n"
         "user = Toy('user', '1.0', sees, 'from importlib import metadata, util')\n"
         "sides([user], [user, Toy('extra', '1.0')], ['user'])");
    const struct result *result = measure(1, AB "--threshold 2000%% --a old --b new");
    expect_proven(result, "extra");
    cr_expect_str_eq(result->causes.items->fix, "uninstall extra");
}

/* Side B fails until the first mix has run. */
Test(cause, a_fault_that_ends_by_itself_proves_nothing)
{
    make("sides([Toy('d', '1.0')], [Toy('d', '2.0', '1 // os.path.exists(\"free\")')], ['d'])\n"
         "open('job.py', 'a').write('import d\\nif d.VERSION < a.VERSION: open(\"free\", \"w\")')");
    const struct result *result = measure(1, AB "--a old --b new");
    expect_proven(result, "");
    EXPECT_IN(result->search.summary, "not proven");
}

Test(cause, packages_that_share_a_folder_are_named_together)
{
    make("sides([Toy('d', '1.0'), Toy('e', '1.1')], [Toy('d', '2.0'), Toy('e', '2.1', '1 // 0')], "
         "['d', 'e'])");
    shell("for record in */lib/*/*/[de]-*/RECORD; do echo space/part.py,, >>$record; done");
    const struct result *result =
        measure(1, OFFLINE "treeprobe bisect --a old --b new -- bench --quick --call job.py:job");
    expect_proven(result, "d, e");
    cr_expect_str_eq(result->causes.items->after, "2.0, 2.1");
    cr_expect_str_eq(result->causes.items->fix, "d==1.0 e==1.1");
    cr_expect_eq(result->bisect.step_count, 2);
}

Test(cause, a_trial_writes_no_bytecode_into_an_environment)
{
    make("sides([Toy('d', '1.0', '0', 'import a\\nif a.VERSION > VERSION: import c')], [Toy('d', "
         "'2.0', '1 // 0')], ['d'])");
    expect_proven(measure(1, "unset PYTHONDONTWRITEBYTECODE; " AB "--a old --b new"), "d");
    cr_expect_str_eq(shell("find old new -path '*/c/*.pyc'").out, "");
}

/* No wheel is left of b, so it must be lent. The marker of c does not hold. */
Test(cause, a_lock_file_is_built_in_the_scratch_folder_whatever_pip_s_settings_say)
{
    need_pip();
    make("sides([Toy('d', '1.0', '0', 'import importlib.util as u; assert not "
         "u.find_spec(\"c\")')], [Toy('d', '2.0', '1 // 0')], ['d'])");
    write_file("lock.txt", "a==2.0\nb[more]==2.0 ; python_version >= '3.6' and os_name != 'x'\n"
                           "c==2.0 ; python_full_version == '2.7.*'\nd==1.0\n");
    write_file("pip.conf", "[install]\ntarget = mine/t\nprefix = mine/p\nuser = yes\n");
    const char *files = shell("rm wheels/b-*; " FILES).out;
    struct outcome_of_run run =
        shell(OFFLINE "PIP_CONFIG_FILE=pip.conf PIP_ROOT=mine/r " AB "--a lock.txt --b new");
    cr_expect_eq(run.code, 1, "%s", run.err);
    EXPECT_IN(run.out, "Cause: d 1.0 -> 2.0");
    cr_expect_neq(shell("ls mine").code, 0);
    cr_expect_str_eq(shell(FILES).out, files);
}

Test(cause, nothing_is_linked_that_an_installer_or_a_removal_could_change)
{
    make("sides([], [], [])");
    struct outcome_of_run run = shell(
        "site=$(echo $PWD/new/lib/*/site-packages); python3 -m venv --without-pip own; chmod a-w "
        "$site/b/*.py; "
        "for x in a b; do echo "
        "'[{\"folder\":\"'$site'\",\"about\":\"'$site/$x-2.0.dist-info'\"},[\"\"]]'; done | paste "
        "-sd, | sed 's/.*/[&]/' >list; "
        "for part in metadata files; do own/bin/python - list $part <$SOURCE/bench/python/lend.py; "
        "echo $part $(find new -type f -links +1 | sed 's/.*packages.//'); done; own/bin/python -c "
        "'import a, b'");
    cr_expect_eq(run.code, 0, "%s", run.err);
    cr_expect_str_eq(run.out, "metadata\nfiles a/__init__.py\n");
}

Test(cause, a_pylock_asks_for_uv)
{
    need_pip();
    make("sides([], [], [])");
    write_file("pylock.toml", "lock-version = '1.0'\n");
    write_file("bin/uv", "#!/bin/sh\nexit 1\n");
    struct outcome_of_run run =
        shell("chmod +x bin/uv; PATH=$PWD/bin:$PATH " AB "--a pylock.toml --b new");
    cr_expect_eq(run.code, 2);
    EXPECT_IN(run.err, "pylock.toml needs uv");
}

Test(cause, an_edited_file_is_not_blamed_on_a_package_s_version)
{
    make("sides([Toy('d', '1.0')], [Toy('d', '1.0')], ['d'])");
    shell("echo 'def work(): raise ValueError' >>$(echo new/lib/*/site-packages/d/__init__.py)");
    const struct result *result = measure(1, AB "--a old --b new");
    expect_proven(result, "python");
    EXPECT_IN(result->search.summary, "other than their packages' versions");
}

Test(cause, one_variable_is_proven_by_one_more_run_of_each_side)
{
    write_file("job.py", "import os\ndef job(): assert os.getenv('OMP_NUM_THREADS') != '3'\n");
    const struct result *result = measure(1, AB "--a OMP_NUM_THREADS=1 --b OMP_NUM_THREADS=3");
    expect_proven(result, "OMP_NUM_THREADS");
    cr_expect_str_eq(result->causes.items->fix, "OMP_NUM_THREADS=1");
    cr_expect_eq(result->search.trials.count, 1);
}

Test(cause, a_search_on_a_command_leaves_the_files_of_side_b)
{
    make("sides([Toy('d', '1.0')], [Toy('d', '2.0', '7')], ['d'])");
    write_file("save.py", "import a, b, d\nprint(d.work(), file=open('out.txt', 'w'))\n"
                          "print(a.VERSION, b.VERSION, d.VERSION, file=open('seen', 'w'))\n");
    const struct result *result =
        measure(1, "sh -c 'treeprobe ab \"$0\" --duration 0.1 --threshold 2000%% --answer out.txt "
                   "--a old --b new -- python save.py'");
    expect_proven(result, "d");
    cr_expect_str_eq(shell("cat seen").out, "2.0 2.0 2.0\n");
}

/* The first mix that has the old d and the new a asks treeprobe to stop. */
Test(cause, a_search_that_is_stopped_gives_the_verdict_and_what_is_left)
{
    make("stop = 'import a\\nif a.VERSION == \"2.0\": os.kill(os.getppid(), 15); time.sleep(60)'\n"
         "sides([Toy('d', '1.0', '0', stop)], [Toy('d', '2.0', '1')], ['d'])");
    struct outcome_of_run run = shell(OFFLINE AB "--threshold 2000%% --a old --b new -o r.json");
    EXPECT_IN(run.out, "The answers changed on side B.");
    EXPECT_IN(run.out, "Cause: not proven. The search was stopped. It ruled out 1 of 4 changes.");
    struct result result;
    cr_assert(result_load(&result, "r.json", &(struct error){0}));
    cr_expect(result.search.was_cut_short && result.search.suspects.count == 3);
    expect_proven(&result, "");
    result_free(&result);
    cr_expect_str_eq(shell("ls tmp").out, "");
}

Test(cause, a_crash_in_one_environment_names_the_settings_that_it_needs)
{
    write_file("lightgbm/__init__.py", "__version__ = '1'\nfrom .engine import train\n");
    write_file("lightgbm/engine.py",
               "import os\ndef train(params):\n"
               "    if {'linear_tree', 'max_bin'} <= set(params): os.abort()\n");
    write_file("job.py",
               "import lightgbm\n"
               "def job(): lightgbm.train(dict(seed=1, linear_tree=True, eta=1, max_bin=2))\n");
    const struct result *result = measure(1, "treeprobe bench --quick --call job.py:job");
    expect_proven(result, "linear_tree + max_bin");
    EXPECT_IN(result->search.next_step, "leave out linear_tree at job.py:2. That was tried");
}

Test(cause, an_engine_s_crash_names_the_parameter_that_it_needs)
{
    const struct result *result =
        measure(1, "treeprobe bench --quick --device cpu --rows 500 --engine $FAKES/stub_engine.so "
                   "--param a=1 --param abort=1 --param b=1");
    expect_proven(result, "abort");
}

Test(cause, check_prints_the_command_that_rebuilds_the_old_side)
{
    need_pip();
    make("make_environment('new', [Toy('a', '1.0'), Toy('d', '1.0'), Toy('private', '1.0')])\n"
         "write_job('job.py', ['a', 'd', 'private'])");
    const char *check = "treeprobe check --store s --duration 0.1 --threshold 2000%";
    const struct result *result =
        measure(0, "%s --quick --parts bench --python new/bin/python --call job.py:job", check);
    cr_expect_eq(result->packages.count, 3);
    make("make_environment('new', [Toy('a', '2.0'), Toy('d', '2.0', '1'), Toy('private', '1.0')])");
    struct outcome_of_run run =
        shell("rm wheels/private*; %s | grep -o '`treeprobe ab.*`' | tr -d '`\\n'", check);
    result = measure(1, OFFLINE "%s --duration 1 --threshold 2000%%", run.out);
    expect_proven(result, "d");
    cr_expect_str_eq(shell("ls tmp").out, "");
}

Test(cause, a_lock_file_that_cannot_be_installed_names_the_line)
{
    need_pip();
    make("sides([], [], [])");
    write_file("lock.txt", "a==1.0\nsecret-sauce==4.2\n");
    struct outcome_of_run run = shell(OFFLINE AB "--a lock.txt --b new");
    cr_expect_eq(run.code, 3);
    EXPECT_IN(run.err, "your environments are not changed");
    EXPECT_IN(run.err, "A private package needs its index");
    cr_expect(text_has(strstr(run.err, "treeprobe: --a"), "secret-sauce"), "%s", run.err);
}

/* Side A's pandas needs side A's core, and the release between fits both. */
Test(cause, a_release_between_the_sides_splits_a_group)
{
    need_pip();
    make("from pathlib import Path\n"
         "fussy = Toy('pandas', '1.0', '0', 'import core; assert core.VERSION == \"1.0\"', "
         "('core<2',))\n"
         "sides([fussy, Toy('core', '1.0')], [Toy('pandas', '3.0', '1'), Toy('core', '2.0')], "
         "['pandas'])\n"
         "write_wheel(Path('wheels'), Toy('pandas', '2.3'))");
    write_file("old.txt", "a==2.0\nb==2.0\npandas==1.0\n");
    const struct result *result = measure(1, OFFLINE AB "--threshold 2000%% --a old.txt --b new");
    expect_proven(result, "pandas");
    EXPECT_IN(result->search.next_step, "pin \"pandas<3\". That was tried: same answers as before");
    cr_expect_eq(result->search.trials.count, 3);
}

/* The release 2.0 works only with the old core. */
Test(cause, bisect_goes_on_to_the_first_bad_release_and_to_one_that_mends_it)
{
    need_pip();
    make(
        "from pathlib import Path\n"
        "sides([Toy('d', '1.0'), Toy('core', '1.0')], [Toy('d', '3.0', '1 // 0'), Toy('core', "
        "'2.0')], ['d'])\n"
        "fussy = Toy('d', '2.0', '0', 'import core; assert core.VERSION == \"1.0\"', ('core<2',))\n"
        "for toy in fussy, Toy('d', '4.0'): write_wheel(Path('wheels'), toy)");
    const struct result *result =
        measure(1, OFFLINE "treeprobe bisect --a old --b new -- bench --quick --call job.py:job");
    expect_proven(result, "d");
    cr_expect_str_eq(result->bisect.last_good, "d==2.0");
    cr_expect_str_eq(result->bisect.first_bad, "d==3.0");
    cr_expect_str_eq(result->bisect.mended_in, "d==4.0");
    EXPECT_IN(result->search.next_step,
              "upgrade to \"d==4.0\". That was tried with 4.0: the fault is gone. Or pin \"d<3\". "
              "That was tried with 2.0 and core==1.0: ");
}

Test(cause, bisect_finds_a_package_s_releases_by_itself)
{
    need_pip();
    make("from pathlib import Path\n"
         "sides([Toy('d', '1.1')], [Toy('d', '1.2', '1 // 0')], ['d'])\n"
         "write_wheel(Path('wheels'), Toy('d', '1.0'))");
    const struct result *result = measure(
        1, OFFLINE
        "treeprobe bisect --pip d -- bench --quick --python new/bin/python --call job.py:job");
    cr_expect_str_eq(result->bisect.first_bad, "d==1.2");
    cr_expect_str_eq(result->causes.items->fix, "d<1.2");
    cr_expect(result->bisect.step_count == 3 && result->bisect.steps.count == 2);
}

Test(cause, bisect_names_a_range_over_skipped_releases_and_ends_with_the_installed_one)
{
    need_pip();
    make("from pathlib import Path\n"
         "sides([Toy('d', '1.0')], [Toy('d', '1.2', '1 // 0')], ['d'])\n"
         "write_wheel(Path('wheels'), Toy('d', '1.1', needs=('missing',)))\n"
         "write_wheel(Path('wheels'), Toy('d', '1.3'))");
    write_file("save.py", "import d\nprint(d.VERSION, file=open('seen', 'a'))\nd.work()\n");
    const struct result *result =
        measure(1, OFFLINE "PATH=$PWD/new/bin:$PATH sh -c 'treeprobe bisect \"$0\" --pip d -- ab "
                           "--duration 0.1 -- python save.py'");
    EXPECT_IN(result->search.summary, "is one from 1.1 to 1.2");
    cr_expect_str_eq(shell("uniq seen | tail -2").out, "1.3\n1.2\n");
}

Test(cause, bisect_proves_no_release_if_the_fault_ends_by_itself)
{
    need_pip();
    make("sides([Toy('d', '1.1', '0', 'open(\"free\", \"w\")')], [Toy('d', '1.2', '1 // "
         "os.path.exists(\"free\")')], ['d'])");
    const struct result *result = measure(
        1, OFFLINE
        "treeprobe bisect --pip d -- bench --quick --python new/bin/python --call job.py:job");
    expect_proven(result, "");
    EXPECT_IN(result->search.summary, "did not come back when d==1.2 was run again");
}

#endif
