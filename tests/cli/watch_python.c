#include "tests/support/shell.h"

#include <stdlib.h>

#define STAND_IN "PYTHONDONTWRITEBYTECODE=1 PYTHONPATH=$SOURCE/tests/fixtures/python "
#define START "import lightgbm, os, sys, time\ntable = lightgbm.Dataset([[1, 2, 3]] * 5)\n"

TestSuite(watch_python, .init = scratch_enter, .fini = scratch_leave);

static const struct result *watch(int code, const char *program, const char *arguments)
{
    write_file("job.py", program);
    return measure(code, STAND_IN "sh -c 'treeprobe watch \"$0\" python3 job.py %s'", arguments);
}

Test(watch_python, each_line_has_its_calls_time_table_and_settings)
{
    const struct result *result =
        watch(0,
              START "for rate in 1, 2, 3:\n"
                    "    model = lightgbm.train({'seconds': 0.05, 'depth': 7}, table, 9)\n"
                    "for _ in range(5000): model.predict([[1, 2, 3]])\n"
                    "time.sleep(1)\n",
              "");
    cr_assert_eq(result->watch.fits.count, 2);
    LIST_EACH (fit, &result->watch.fits) {
        bool trains = fit->kind == CALL_TRAIN;
        cr_expect_str_eq(fit->library, "lightgbm");
        cr_expect_str_eq(fit->caller, trains ? "job.py:4" : "job.py:5");
        cr_expect_eq(fit->count, trains ? 3 : 5000);
        cr_expect(fit->rows == (trains ? 5 : 1) && fit->columns == 3 && fit->threads == 1);
        if (!trains)
            continue;
        cr_expect_str_eq(fit->parameters, "seconds=0.05 depth=7 num_boost_round=9");
        cr_expect(fit->seconds >= 0.15 && fit->made == 3 && fit->alive == 1);
    }
    cr_expect(result->watch.outside_s >= 1 && result->watch.library_s >= 0.15);
    cr_expect_str_eq(fact_text(&result->environment, "package.lightgbm"), "0.9");
    cr_expect_null(finding_of(result, "pile-up"));
}

Test(watch_python, the_program_cannot_tell_and_nothing_is_left_behind)
{
    write_file("own/sitecustomize.py", "print('my own')\n");
    static const char *const paths[] = {"", "own"};
    for (size_t i = 0; i < COUNT_OF(paths); i++) {
        const char *start = text_format(
            "mkdir -p tmp; export TMPDIR=$PWD/tmp PYTHONDONTWRITEBYTECODE=1 PYTHONPATH=%s; "
            "job() { \"$@\" sh -c 'python3 $SOURCE/tests/fixtures/python/unchanged.py >out 2>err; "
            "echo $? >>out' >answer; cat out err; };",
            paths[i]);
        const char *alone = shell("%s job", start).out;
        EXPECT_IN(alone, "DeprecationWarning: that way is old");
        EXPECT_IN(alone, "[None, None]");
        cr_expect_str_eq(shell("%s job treeprobe watch", start).out, alone);
        EXPECT_IN(shell("cat answer").out, "Booster.predict");
        cr_expect_str_empty(shell("ls tmp").out);
    }
}

Test(watch_python, workers_count_even_though_their_pool_kills_them)
{
    const char *program =
        START "import multiprocessing\n"
              "def job(_): lightgbm.train({}, table)\n"
              "if __name__ == '__main__':\n"
              "    job(0)\n"
              "    with multiprocessing.get_context(sys.argv[1]).Pool(2) as pool:\n"
              "        pool.map(job, range(40), 1)\n";
    static const char *const methods[] = {"fork", "spawn", "forkserver"};
    for (size_t i = 0; i < COUNT_OF(methods); i++) {
        const call_site_list *fits = &watch(0, program, methods[i])->watch.fits;
        cr_assert_eq(fits->count, 1);
        cr_expect(fits->items->count == 41 && fits->items->processes >= 2, "%s", methods[i]);
    }
}

Test(watch_python, a_fit_that_never_returns_is_listed)
{
    const struct result *result = watch(
        142, START "import signal; signal.alarm(2)\nlightgbm.train({'seconds': 60}, table)\n", "");
    cr_assert_eq(result->watch.fits.count, 1);
    cr_expect_gt(result->watch.fits.items->seconds, 0.2);
}

Test(watch_python, a_pile_of_models_is_named_and_the_advice_runs)
{
    const struct result *result =
        watch(0,
              START "def trial():\n"
                    "    kept.append(lightgbm.train({'ballast': 1000000}, table))\n"
                    "kept = []\n"
                    "if __name__ == '__main__':\n"
                    "    for _ in range(100): trial(); time.sleep(0.05)\n",
              "");
    expect_finding(result, "pile-up", SEVERITY_WARNING, "job.py:4 made 100 models, and 100 were");
    expect_finding(result, "memory-growth", SEVERITY_WARNING, "leak --call 'job.py:trial'");
#ifndef __SANITIZE_ADDRESS__
    const char *advice = strchr(finding_of(result, "memory-growth")->advice, '`') + 1;
    cr_expect_eq(
        measure(1, STAND_IN "%s --cycles 64", text_split(&advice, '`'))->leaks.items->verdict,
        GROWTH_LEAK);
#endif
}

Test(watch_python, imports_are_not_growth)
{
    shell("for i in $(seq 100); do echo \"import time; data = b'x' * 1000000; time.sleep(0.04)\" "
          ">part$i.py; done");
    const struct result *result = watch(0, "for i in range(100): __import__(f'part{i + 1}')\n", "");
    cr_expect_null(finding_of(result, "memory-growth"));
    LIST_EACH (moment, &result->watch.moments)
        cr_expect_gt(moment->resident_bytes, 0);
}

Test(watch_python, threads_are_judged_in_the_fits_alone)
{
    const struct result *result =
        watch(0,
              START "many = 2 * len(os.sched_getaffinity(0)) + 2\n"
                    "lightgbm.train({'num_threads': many, 'seconds': 2}, table)\n"
                    "time.sleep(2.5)\n",
              "");
    expect_finding(result, "too-many-threads", SEVERITY_WARNING, "job.py:4 runs LightGBM with");
    expect_finding(result, "too-many-threads", SEVERITY_WARNING, "Set num_threads=");
}

Test(watch_python, a_python_that_cannot_be_looked_into_is_said_so)
{
    EXPECT_IN(shell("treeprobe watch python3 -I -c pass").out, "Python's calls were not seen");
    EXPECT_IN(shell("mkdir a:b; TMPDIR=a:b treeprobe watch python3 -c pass").out,
              "PYTHONPATH cannot");
}

Test(watch_python, compare_names_more_memory_growth_threads_and_versions)
{
    write_file("job.py", START "new = os.path.exists('new')\n"
                               "lightgbm.__version__ = '1.0' if new else '0.9'\n"
                               "lightgbm.train({'num_threads': 1 + new, 'seconds': 0.5}, table)\n"
                               "kept = []\n"
                               "for _ in range(100):\n"
                               "    kept.append(b'x' * 1000000 * new); time.sleep(0.045)\n");
    shell("export " STAND_IN "; mkdir a b; touch b/new; for side in a b; do "
          "(cd $side; treeprobe watch -o ../$side.json python3 ../job.py) & done; wait");
    const struct result *result = measure(1, "treeprobe compare a.json b.json");
    EXPECT_IN(all_findings(result), "peak memory went from");
    EXPECT_IN(all_findings(result), "It did not grow before");
    expect_finding(result, "more-memory", SEVERITY_FAULT,
                   "the threads at job.py:5 went from 1 to 2; lightgbm went from 0.9 to 1.0");
    cr_expect(!text_has(shell("treeprobe compare b.json a.json").out, "more-memory"));
}

static void expect_fit(const struct result *result, double rows, const char *function, double count,
                       const char *parameter)
{
    const struct call_site *found = NULL;
    LIST_EACH (fit, &result->watch.fits)
        if (fit->rows == rows && text_equal(fit->function, function))
            found = fit;
    cr_assert_not_null(found, "no %s with %g rows", function, rows);
    cr_expect(found->count == count && found->columns == 3, "%s", function);
    EXPECT_IN(found->caller, "libraries.py:");
    cr_expect(text_has(found->parameters, parameter), "%s has %s", function, found->parameters);
}

Test(watch_python, a_run_that_is_cut_short_does_not_replace_a_whole_one)
{
    write_file("job.py", START "if os.path.exists('ran'): open('again', 'w'); time.sleep(60)\n"
                               "open('ran', 'w'); lightgbm.train({}, table)\n");
    shell(STAND_IN "treeprobe watch --repeats 2 -o w.json python3 job.py & "
                   "while ! test -e again; do sleep 0.1; done; kill $!; wait");
    const char *out = shell("treeprobe report w.json --format text").out;
    EXPECT_IN(out, "job.py:4");
    cr_expect(!text_has(out, "2 runs"), "%s", out);
}

Test(watch_python, the_four_real_libraries_are_seen)
{
    if (!getenv("TREEPROBE_TEST_PYTHON"))
        cr_skip_test("TREEPROBE_TEST_PYTHON is not set");
    const struct result *result =
        measure(0, "cp $SOURCE/tests/fixtures/python/programs/libraries.py .; OMP_NUM_THREADS=1 "
                   "sh -c 'treeprobe watch \"$0\" \"$TREEPROBE_TEST_PYTHON\" libraries.py'");
    expect_fit(result, 101, "train", 1, "eta=0.2");
    expect_fit(result, 102, "Booster.inplace_predict", 1, "");
    expect_fit(result, 103, "XGBRegressor.fit", 1, "n_estimators=2");
    expect_fit(result, 104, "train", 1, "num_boost_round=2");
    expect_fit(result, 105, "LGBMRegressor.fit", 4, "n_jobs=1");
    expect_fit(result, 106, "CatBoostRegressor.fit", 1, "iterations=2");
    expect_fit(result, 107, "CatBoostRegressor.predict", 1, "");
    expect_fit(result, 108, "RandomForestRegressor.fit", 1, "n_jobs=2");
    expect_fit(result, 109, "RandomForestRegressor.fit", 2, "n_estimators=2");
    cr_expect_eq(result->watch.fits.count, 11, "the other two are the predictions for the scores");
}
