/* Libraries that will not start. Each is a small stand-in for LightGBM in an environment of the
 * test's own, with native libraries that are built on the spot. .ci/loading has the real wheels. */
#include "tests/support/screen.h"
#include "tests/support/stand_ins.h"

#include <stdlib.h>

TestSuite(loading, .init = stand_ins_enter, .fini = scratch_leave);

static void expect_fault(const struct result *result, const char *words)
{
    expect_finding(result, "cannot-import", SEVERITY_FAULT, words);
}

/* lightgbm/own.so needs `newer` of good/libhelp.so.1. The copy in old/ lacks it. */
static void install_with_helper(bool has_versions, const char *own_flags)
{
    write_file("old.map", "HELP_1 { global: *; };");
    write_file("good.map", "HELP_1 { global: older; }; HELP_2 { global: newer; };");
    shell("mkdir old good other");
    build_library("void older(void) {}",
                  text_format("-Wl,-soname,libhelp.so.1 -o old/libhelp.so.1 %s",
                              has_versions ? "-Wl,--version-script=old.map" : ""));
    build_library("void older(void) {} void newer(void) {}",
                  text_format("-Wl,-soname,libhelp.so.1 -o good/libhelp.so.1 %s",
                              has_versions ? "-Wl,--version-script=good.map" : ""));
    build_library("void newer(void); void work(void) { newer(); }",
                  text_format("good/libhelp.so.1 -o site/lightgbm/own.so %s", own_flags));
    install_lightgbm("load('own.so')");
}

Test(loading, a_sound_library_trains_and_gets_no_finding)
{
    const struct result *result = measure(0, PROBE);
    cr_expect(!finding_of(result, "cannot-import") && !finding_of(result, "two-copies"));
    cr_expect_str_eq(fact_text(&result->environment, "package.lightgbm"), "4.0");
    const char *out = shell(PROBE).out;
    EXPECT_IN(out, "A tiny model trains with lightgbm.");
    EXPECT_IN(out, "xgboost, catboost and sklearn (not installed)");
    cr_expect_eq(shell("treeprobe probe --python /bin/false").code, 2);
    EXPECT_IN(shell("PYTHONHOME=/gone" PROBE).err, "it starts only if PYTHONHOME is unset");
}

Test(loading, a_missing_library_is_named)
{
    install_with_helper(false, "");
    const struct result *result = measure(1, PROBE);
    expect_fault(result,
                 "LightGBM 4.0 cannot be imported. own.so needs libhelp.so.1, which is miss");
    expect_fault(result, "Install");
    expect_answer_within(shell(PROBE).out, 25);
}

Test(loading, an_old_copy_is_named_with_the_variable_that_puts_it_first)
{
    install_with_helper(true, "");
    const struct result *result = measure(1, "LD_LIBRARY_PATH=$PWD/other:$PWD/old:$PWD/good" PROBE);
    expect_fault(result, "own.so needs HELP_2, which /");
    expect_fault(result, "/old/libhelp.so.1 lacks. LD_LIBRARY_PATH puts that copy first.");
    expect_fault(result, "/good/libhelp.so.1 has it.");
    expect_fault(result, "/old out of LD_LIBRARY_PATH. That was tried, and it works.");
}

Test(loading, a_symbol_without_a_version_is_traced_to_its_library)
{
    install_with_helper(false, "-Wl,--enable-new-dtags,-rpath,$PWD/good");
    const struct result *result = measure(1, "LD_LIBRARY_PATH=$PWD/old" PROBE);
    expect_fault(result, "own.so needs newer, which /");
    expect_fault(result, "Unset LD_LIBRARY_PATH. That was tried");
}

Test(loading, a_remedy_that_fails_is_not_said_to_work)
{
    install_with_helper(true, "");
    const struct result *result = measure(1, "LD_LIBRARY_PATH=$PWD/old" PROBE);
    expect_fault(result, "It needs a newer libhelp.so.1");
    cr_expect(!text_has(all_findings(result), "was tried"), "%s", all_findings(result));
}

Test(loading, a_good_copy_is_preloaded_where_the_library_names_the_old_one)
{
    install_with_helper(true, "-Wl,--disable-new-dtags,-rpath,$PWD/old");
    expect_fault(measure(1, "LD_LIBRARY_PATH=$PWD/good" PROBE), "Set `LD_PRELOAD=");
}

Test(loading, a_sound_driver_is_not_blamed_for_an_old_copy)
{
    install_with_helper(true, "");
    shell(SHARED
          "-I$SOURCE -D_GNU_SOURCE $SOURCE/tests/fakes/stub_icd.c source.c good/libhelp.so.1 "
          "-Wl,--enable-new-dtags,-rpath,$PWD/good -o libsound.so; "
          "echo $PWD/libsound.so >vendors/sound.icd; rm -r site/lightgbm*");
    const struct result *result = measure(0, "LD_LIBRARY_PATH=$PWD/old" PROBE);
    expect_finding(result, "icd-broken", SEVERITY_WARNING, "Unset LD_LIBRARY_PATH. That was tried");
    cr_expect(!text_has(all_findings(result), "sudo mv"));
}

Test(loading, an_engine_and_a_plug_in_get_the_same_explanation)
{
    install_with_helper(true, "-Wl,--enable-new-dtags,-rpath,$PWD/good");
    const char *bench = "LD_LIBRARY_PATH=$PWD/old treeprobe bench --device cpu --rows 100 --engine";
    expect_fault(measure(1, "%s lightgbm=site/lightgbm/own.so", bench), "Unset LD_LIBRARY_PATH.");
    EXPECT_IN(shell("%s site/lightgbm/own.so", bench).err, "Unset LD_LIBRARY_PATH.");
}

Test(loading, a_build_for_a_newer_glibc_says_so)
{
    write_file("new.map", "GLIBC_2.99 { global: *; };");
    build_library("void later(void) {}",
                  "-Wl,-soname,libm.so.6,--version-script=new.map -o libm.so");
    build_library("void later(void); void work(void) { later(); }",
                  "./libm.so -o site/lightgbm/own.so");
    install_lightgbm("load('own.so')");
    expect_fault(measure(1, PROBE), "own.so was built on a newer system. It needs glibc 2.99");
}

Test(loading, a_crash_and_a_hang_name_the_file)
{
    install_lightgbm("load('own.so')");
    build_library("int raise(int); __attribute__((constructor)) void start(void) { raise(4); }",
                  "-o site/lightgbm/own.so");
    expect_fault(measure(1, PROBE), "own.so was built for instructions that this CPU lacks");
    build_library("int pause(void); __attribute__((constructor)) void start(void) { pause(); }",
                  "-o site/lightgbm/own.so");
    expect_fault(measure(1, PROBE " --timeout 2"), "Python hung for 2 s while it loaded");
    write_file("site/lightgbm/own.so", "cut short");
    expect_fault(measure(1, PROBE), "own.so is damaged");
}

Test(loading, a_wheel_for_another_numpy_gets_one_finding_for_all_that_need_it)
{
    install_stand_in("scipy", "1.11",
                     "raise ImportError('numpy.core.multiarray failed to import')");
    write_file("site/scipy-1.11.dist-info/METADATA", "Requires-Dist: numpy<1.28.0,>=1.21.6\n");
    install_lightgbm("import scipy");
    install_stand_in("xgboost", "2.0", "import scipy");
    const struct result *result = measure(1, PROBE);
    cr_expect_eq(finding_count(&result->findings, SEVERITY_FAULT), 1);
    expect_fault(result, "XGBoost 2.0 and LightGBM 4.0 cannot be imported. scipy 1.11 was built "
                         "for a different NumPy from the installed 2.1.");
    expect_fault(result, "pip install 'numpy<1.28.0,>=1.21.6'");
}

Test(loading, libraries_that_fail_only_side_by_side_are_not_blamed)
{
    static const char take_all[] = "import os, time\nos.mkdir(os.environ['ROOM'])\n"
                                   "time.sleep(0.5)\nos.rmdir(os.environ['ROOM'])";
    install_stand_in("scipy", "1.11", take_all);
    install_lightgbm("import scipy");
    install_stand_in("xgboost", "2.0",
                     "import scipy, lightgbm\nDMatrix, train = lightgbm.Dataset, lightgbm.train");
    EXPECT_IN(shell("ROOM=$PWD/room" PROBE).out, "A tiny model trains with xgboost and lightgbm.");
}

Test(loading, a_requirement_that_is_not_met_is_named)
{
    write_file("site/lightgbm-4.0.dist-info/METADATA",
               "Requires-Dist: numpy (>=1.17)\nRequires-Dist: plots\nRequires-Dist: six-ways>=1\n"
               "Requires-Dist: numpy>=9; extra == \"dask\"\n");
    install_lightgbm("import six_ways");
    expect_fault(measure(1, PROBE), "LightGBM 4.0 requires six-ways>=1, and that is not installed");
    write_file("site/lightgbm-4.0.dist-info/METADATA",
               "Requires-Dist: numpy<2; python_version >= \"3.8\"\n");
    install_lightgbm("numpy.float_");
    expect_fault(measure(1, PROBE), "requires numpy<2, and 2.1 is installed");
}

Test(loading, an_optional_package_that_breaks_the_import_is_named)
{
    install_stand_in("dask", "2022.1", "raise AttributeError('no StringMethods')");
    install_lightgbm("try: import dask\nexcept ImportError: pass");
    const struct result *result = measure(1, PROBE);
    expect_fault(result, "The error in dask 2022.1");
    expect_fault(result, "Without dask it works");
}

Test(loading, a_library_that_imports_must_also_train)
{
    install_lightgbm("def train(*args): raise ValueError('Unable to avoid copy')");
    expect_fault(measure(1, PROBE), "can be imported, but cannot train");
    write_file("job.py", "import lightgbm\nlightgbm.train()\n");
    expect_fault(measure(1, WATCH), "ValueError: Unable to avoid copy");
    install_lightgbm("");
    cr_expect_null(finding_of(measure(1, WATCH), "cannot-import"), "that call is the user's fault");
}

Test(loading, a_stale_native_library_is_found_and_left_out_for_a_trial)
{
    build_library("int old;", "-o env/lib/lib_lightgbm.so");
    build_library("int current;", "-o site/lightgbm/lib_lightgbm.so");
    expect_finding(measure(0, PROBE), "two-copies", SEVERITY_WARNING, "env/lib/lib_lightgbm.so.");
    install_lightgbm("ctypes.CDLL(sys.prefix + '/lib/lib_lightgbm.so').current");
    const struct result *result = measure(1, PROBE);
    expect_fault(result, "two copies of its native library");
    expect_fault(result, "env/lib/lib_lightgbm.so. With its own copy it works");
}

Test(loading, two_distributions_of_one_package_are_named)
{
    write_file("site/lightgbm_cpu-4.1.dist-info/RECORD", "lightgbm/__init__.py,,\n");
    write_file("site/lightgbm_ray-0.1.dist-info/RECORD", "lightgbm_ray/__init__.py,,\n");
    expect_finding(measure(0, PROBE), "two-copies", SEVERITY_WARNING,
                   "lightgbm 4.0 and lightgbm-cpu 4.1 are both installed");
    shell("rm -r site/lightgbm site/lightgbm-4.0*");
    expect_fault(measure(1, PROBE), "lightgbm-cpu is listed as installed, but its files are gone");
}

Test(loading, a_file_that_has_gone_or_is_for_another_python_is_named)
{
    write_file("site/lightgbm-4.0.dist-info/RECORD", "lightgbm/basic.py,,12\n");
    install_lightgbm("import lightgbm.basic");
    expect_fault(measure(1, PROBE), "lightgbm/basic.py has gone since LightGBM 4.0 was installed");
    write_file("site/lightgbm/basic.cpython-27-x86_64-linux-gnu.so", "");
    expect_fault(measure(1, PROBE), "was installed for a different Python");
}

Test(loading, the_user_site_folder_and_the_python_path_are_left_out_for_a_trial)
{
    shell("mkdir -p user/$(echo env/lib/python3*/site-packages | cut -d/ -f2-) late; "
          "ln -s user/lib/python3*/site-packages mine; mv site/numpy* late; "
          "sed -i 's/packages = false/packages = true/' env/pyvenv.cfg");
    /* A virtual environment's own folder comes before the user's, and the rest after it. */
    write_file("site/sitecustomize.py",
               "import os, sys\n"
               "sys.path = [p for p in sys.path if '-packages' not in p or os.getcwd() in p]\n"
               "sys.path.append(os.path.abspath('late'))\n");
    write_file("mine/numpy/__init__.py", "raise RuntimeError('half installed')");
    write_file("mine/numpy-1.0.dist-info/INSTALLER", "pip");
    const struct result *result = measure(1, "PYTHONUSERBASE=$PWD/user" PROBE);
    expect_fault(result, "site-packages, your user site folder");
    expect_fault(result, "Set PYTHONNOUSERSITE=1");
    write_file("mine/catboost/__init__.py", "import numpy");
    result = measure(1, "PYTHONPATH=$PWD/mine" PROBE);
    expect_fault(result, "/mine, which PYTHONPATH puts first");
    expect_fault(result, "Unset PYTHONPATH. That was tried");
}

Test(loading, a_file_of_the_users_that_hides_a_module_is_named_and_not_run_by_probe)
{
    write_file("lightgbm.py", "open('ran', 'w')\n");
    expect_fault(measure(1, PROBE), "/lightgbm.py hides the module lightgbm");
    cr_expect_neq(shell("test -e ran").code, 0);
    write_file("job.py", "import lightgbm\nlightgbm.train()\n");
    expect_fault(measure(1, WATCH), "Without it, lightgbm works");
    shell("rm lightgbm.py; touch json.py");
    install_lightgbm("from json import loads");
    expect_finding(measure(0, PROBE), "two-copies", SEVERITY_WARNING, "hides the module json");
    expect_fault(measure(1, WATCH), "/json.py hides the module json");
    expect_fault(measure(1, "mkdir away; cd away; PYTHONPATH=.. treeprobe probe --python "
                            "../env/bin/python"),
                 "/json.py hides the module json");
}

Test(loading, a_copy_of_a_module_in_the_folder_is_no_fault)
{
    install_stand_in("six", "1.16", "");
    install_lightgbm("import six");
    write_file("six.py", "open('ran', 'w')\n");
    expect_finding(measure(0, PROBE), "two-copies", SEVERITY_WARNING, "hides the module six");
    cr_expect_neq(shell("test -e ran").code, 0);
}

Test(loading, a_harmless_file_of_the_users_is_not_blamed)
{
    install_with_helper(false, "");
    install_stand_in("six", "1.16", "");
    install_stand_in("utils", "1.0", "");
    shell("touch six.py utils.py");
    install_lightgbm("import six; load('own.so')");
    write_file("job.py", "import utils, lightgbm\n");
    expect_fault(measure(1, WATCH), "needs libhelp.so.1");
    expect_fault(measure(1, "PYTHONPATH=$PWD" PROBE), "needs libhelp.so.1");
    install_lightgbm("from six import __path__");
    expect_fault(measure(1, WATCH), "/six.py hides the module six");
    install_lightgbm("assert not hasattr(sys, 'is_spoilt')");
    write_file("job.py", "import sys, utils\nsys.is_spoilt = True\nimport lightgbm\n");
    expect_fault(measure(1, WATCH), "something that the program did");
}

#define WORK "open('runs', 'a').write('x')\n"

static void expect_one_run(void)
{
    cr_expect_str_eq(shell("cat runs; rm runs").out, "x");
}

Test(loading, an_installed_program_is_not_run_again)
{
    install_stand_in("mine", "1.0", "");
    write_file("job.py", "import mine.train\n");
    const char *const endings[] = {"open('gone/model', 'w')", "import gone", "from os import gone"};
    for (size_t i = 0; i < COUNT_OF(endings); i++) {
        write_file("site/mine/train.py", text_format(WORK "%s\n", endings[i]));
        cr_expect_null(finding_of(measure(1, WATCH), "cannot-import"), "%s", endings[i]);
        expect_one_run();
    }
    write_file("site/mine/train.py", WORK "import xgboost\n");
    expect_fault(measure(1, WATCH), "It is not installed for /");
    expect_one_run();
}

Test(loading, work_that_came_before_the_import_is_not_run_again)
{
    install_with_helper(true, "-Wl,-rpath,$PWD/good");
    install_stand_in("prepare", "1.0", WORK "import ctypes; ctypes.CDLL('old/libhelp.so.1')");
    write_file("job.py", "import prepare, lightgbm\n");
    expect_fault(measure(1, WATCH), "Import lightgbm first");
    expect_one_run();
    write_file("lightgbm.py", WORK);
    write_file("job.py", "import lightgbm\nlightgbm.train()\n");
    expect_fault(measure(1, "PYTHONPATH=$PWD" WATCH), "Without it, lightgbm works");
    expect_one_run();
}

Test(loading, of_other_packages_only_the_one_with_the_native_file_is_imported_again)
{
    install_with_helper(true, "-Wl,--enable-new-dtags,-rpath,$PWD/good");
    install_stand_in("fast", "1.0", "");
    install_stand_in("mine", "1.0", WORK "import fast.steps");
    shell("cp site/lightgbm/own.so site/fast");
    write_file("job.py", "import mine\n");
    const char *const loads[] = {"import fast.own",
                                 "import ctypes, fast; ctypes.CDLL(fast.__path__[0] + '/own.so')"};
    for (size_t i = 0; i < COUNT_OF(loads); i++) {
        write_file("site/fast/steps.py", loads[i]);
        const struct result *result = measure(1, "LD_LIBRARY_PATH=$PWD/old" WATCH);
        expect_fault(result, "fast 1.0 cannot be imported. own.so needs HELP_2");
        expect_fault(result, "Unset LD_LIBRARY_PATH. That was tried");
        expect_one_run();
    }
}

Test(loading, probe_writes_no_bytecode_and_reads_what_there_is)
{
    unsetenv("PYTHONDONTWRITEBYTECODE");
    write_file("site/early.pth", "import numpy\n");
    measure(0, PROBE);
    cr_expect_str_empty(shell("find env -name __pycache__").out);
    shell("env/bin/python -m compileall --invalidation-mode unchecked-hash site/lightgbm");
    install_lightgbm("raise ValueError('the source was compiled')");
    measure(0, PROBE);
}

Test(loading, static_tls_is_explained_without_running_the_program_again)
{
    const char *hog = "__thread char room[1000] __attribute__((tls_model(\"initial-exec\")));"
                      "char *first(void) { return room; }";
    build_library(hog, "-o libhog.so");
    build_library(hog, "-o site/lightgbm/own.so");
    install_lightgbm("load('own.so')");
    write_file("job.py", "import ctypes\nopen('runs', 'a').write('x')\n"
                         "ctypes.CDLL('./libhog.so')\nimport lightgbm\n");
    const struct result *result = measure(1, WATCH);
    expect_fault(result, "own.so needs static TLS");
    expect_fault(result, "most of it by libhog.so");
    expect_fault(result, "Set `LD_PRELOAD=");
    cr_expect(!text_has(all_findings(result), "Import lightgbm first"), "then the other one fails");
    cr_expect_str_eq(shell("cat runs").out, "x");
}

Test(loading, another_order_of_imports_is_tried)
{
    install_with_helper(true, "-Wl,-rpath,$PWD/good");
    install_stand_in("frames", "1.0", "import ctypes; ctypes.CDLL('old/libhelp.so.1')");
    write_file("job.py", "import frames, lightgbm\n");
    const struct result *result = measure(1, WATCH);
    expect_fault(result, "cannot be imported after what the program has loaded");
    expect_fault(result, "Import lightgbm first");
}

Test(loading, watch_uses_the_variables_that_the_command_sets)
{
    install_with_helper(true, "-Wl,--enable-new-dtags,-rpath,$PWD/good");
    write_file("job.sh", "LD_LIBRARY_PATH=$PWD/old env/bin/python -c 'import lightgbm'\n");
    expect_fault(measure(1, "sh -c 'treeprobe watch \"$0\" sh job.sh'"), "Unset LD_LIBRARY_PATH");
    write_file("job.py", "import xgboost\n");
    expect_fault(measure(1, WATCH), "It is not installed for /");
}

Test(loading, check_and_run_call_it_a_fault_even_if_the_native_library_works)
{
    const char *flags = "--quick --parts libraries --device cpu --python env/bin/python";
    shell("cp $FAKES/stub_lightgbm.so site/lightgbm/lib_lightgbm.so");
    measure(0, "treeprobe check --store s --duration 0.1 %s", flags);
    install_lightgbm("raise ValueError('no more')");
    struct outcome_of_run run = shell("treeprobe check --store s --duration 0.1");
    cr_expect_eq(run.code, 1);
    EXPECT_IN(run.out, "Something broke");
    EXPECT_IN(run.out, "fault [cannot-import] LightGBM 4.0 cannot be imported");
    run = shell("treeprobe run -o r.json %s", flags);
    cr_expect(run.code == 1 && !has_words(run.out, "lightgbm works"));
    EXPECT_IN(run.out, "lightgbm FAILED to start");
}

/* An interpreter cannot load the worker's library when that has a sanitizer. */
#ifndef __SANITIZE_ADDRESS__

Test(loading, a_called_function_gets_the_same_findings)
{
    write_file("job.py", "import lightgbm\ndef score(): pass\n");
    install_with_helper(true, "-Wl,--enable-new-dtags,-rpath,$PWD/good");
    expect_fault(measure(1, "LD_LIBRARY_PATH=$PWD/old treeprobe bench" CALL), "Unset LD_LIBRARY");
    expect_fault(measure(1, "LD_LIBRARY_PATH=$PWD/old treeprobe leak" CALL), "Unset LD_LIBRARY");
    expect_fault(measure(1, "treeprobe ab --b LD_LIBRARY_PATH=$PWD/old" CALL), "HELP_2");
}

#endif
