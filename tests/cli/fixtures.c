/* What a release saved opens, whole, in every later one. The fixtures are never edited. */
#include "reports/result/store.h"
#include "tests/support/shell.h"

#include <stdlib.h>

#define FIXTURES "$SOURCE/tests/fixtures/schema-1"
#define FIXTURES_0_2_0 "$SOURCE/tests/fixtures/0.2.0"
#define FIXTURES_0_3_0 "$SOURCE/tests/fixtures/0.3.0"

TestSuite(fixtures, .init = scratch_enter, .fini = scratch_leave);

static void expect_no_value_lost(const char *name)
{
    write_file("holds.py", "import json, sys\ndef holds(new, old):\n"
                           "    if isinstance(old, dict): return all(holds(new[key], old[key]) for "
                           "key in old if key != 'schema')\n"
                           "    if isinstance(old, list): return len(new) == len(old) and "
                           "all(map(holds, new, old))\n    return new == old\n"
                           "old = json.load(open(sys.argv[1]))\nsys.exit(not "
                           "holds(json.load(open('again.json')), old))\n");
    const char *path = text_format("%s/tests/fixtures/%s.json", getenv("SOURCE"), name);
    struct result result;
    struct error error = {0};
    cr_assert(result_load(&result, path, &error) &&
                  result_save(&result, result_write_json, "again.json", &error),
              "%s", error.message);
    result_free(&result);
    cr_expect_eq(shell("python3 holds.py %s", path).code, 0, "%s", name);
    struct outcome_of_run run = shell("treeprobe report %s", path);
    cr_expect(run.code == 0 && text_has(run.out, "</html>"), "%s: %s", name, run.err);
}

Test(fixtures, schema_1_results_lose_no_value)
{
    static const char *const names[] = {"run",  "leak",     "watch", "comparison",
                                        "bfgs", "settings", "h100",  "cpu-only"};
    for (size_t i = 0; i < COUNT_OF(names); i++)
        expect_no_value_lost(text_format("schema-1/%s", names[i]));
}

Test(fixtures, results_of_0_2_0_lose_no_value)
{
    static const char *const names[] = {"classes", "leak",           "bisect",
                                        "burn-in", "fleet",          "watch",
                                        "sweep",   "store/baseline", "store/latest"};
    for (size_t i = 0; i < COUNT_OF(names); i++)
        expect_no_value_lost(text_format("0.2.0/%s", names[i]));
}

Test(fixtures, results_of_0_3_0_lose_no_value)
{
    static const char *const names[] = {
        "cause",          "crash",        "leak",  "refused",
        "store/baseline", "store/latest", "bench", "call-store/baseline",
        "check"};
    for (size_t i = 0; i < COUNT_OF(names); i++)
        expect_no_value_lost(text_format("0.3.0/%s", names[i]));
}

/* Every case of the new run must pair, under the same id, with one that has the same model. */
static void expect_all_paired(const char *comparison)
{
    struct result both;
    cr_assert(result_load(&both, comparison, &(struct error){0}));
    size_t pairs = 0;
    LIST_EACH (row, &both.comparisons)
        if (row->kind == OF_TIME && text_equal(row->id, row->id_after) && row->ratio > 0)
            pairs++;
    cr_expect(pairs > 0 && pairs == both.inputs.items[1].cases.count, "%zu pairs", pairs);
    result_free(&both);
}

static void expect_pairs(const char *baseline, const char *command)
{
    cr_assert_eq(shell("%s -o new.json", command).code, 0, "%s", command);
    cr_assert_neq(shell("treeprobe compare %s new.json -o both.json", baseline).code, 2);
    expect_all_paired("both.json");
}

#define BUILD_OLD_PLUGIN "cc -shared -fPIC -o mean.so " FIXTURES "/mean_plugin.c && "
#define MAKE_TABLE "seq 300 | awk '{print $1 % 17 \",\" $1 / 8 \",\" $1 % 5}' >t.csv && "

Test(fixtures, schema_1_baselines_pair_with_new_runs)
{
    expect_pairs(FIXTURES "/run.json",
                 "treeprobe bench --quick --device cpu --threads 1 --rows 100k --repeats 1");
    expect_pairs(
        FIXTURES "/bfgs.json",
        "treeprobe bench --workload bfgs --parameters 64 --device cpu --threads 1 --repeats 1");
    expect_pairs(
        FIXTURES "/settings.json", BUILD_OLD_PLUGIN MAKE_TABLE
        "treeprobe bench --engine reference,./mean.so --param k=v --device cpu --threads 1 "
        "--isa portable --data t.csv --trees 3 --depth 2 --bins 31 --seed 7 --rate 0.25 --l2 0 "
        "--min-child-weight 2.5 --repeats 1");
}

Test(fixtures, a_schema_1_watch_pairs_with_a_new_one)
{
    expect_pairs(FIXTURES "/watch.json", "sh -c 'treeprobe watch \"$0\" \"$1\" -- sleep 0.5'");
}

Test(fixtures, a_plug_in_with_header_1_trains_and_its_bundle_replays)
{
    const struct result *result =
        measure(0, BUILD_OLD_PLUGIN "treeprobe bench --engine ./mean.so --device cpu --rows 100 "
                                    "--trees 4 --objective regression --repeats 1");
    cr_assert(text_starts_with(result->cases.items[0].id, "mean/cpu/") &&
              result->cases.items[0].loss > 0);
    expect_finding(
        measure(3, "treeprobe bench --engine ./mean.so --device cpu --rows 100 --classes 3"),
        "skipped", SEVERITY_WARNING, "needs version 2 of the plug-in header");
    expect_finding(
        measure(1, "treeprobe replay " FIXTURES "/plugin-bundle.tar.gz --engine ./mean.so"),
        "reproduced", SEVERITY_FAULT, "is not 1 to 4 trees");
}

Test(fixtures, a_schema_1_bundle_replays)
{
    const struct result *result =
        measure(0, "treeprobe replay " FIXTURES "/bundle.tar.gz --device opencl");
    expect_finding(result, "not-reproduced", SEVERITY_NOTE, "answers.long_loops");
    cr_assert_gt(result->changes.count, 0);
}

/* The store is from another machine, so the times may get any verdict. */
static void check_against_store(const char *folder)
{
    struct outcome_of_run run = shell("cp -r %s/store . && rm store/latest.json &&"
                                      "treeprobe check --store store --duration 0.1",
                                      folder);
    cr_assert_neq(run.code, 2, "%s", run.err);
    expect_all_paired("store/latest.json");
    cr_expect_eq(shell("cmp store/baseline.json %s/store/baseline.json", folder).code, 0);
}

Test(fixtures, a_store_of_0_2_0_is_checked_against_and_keeps_its_baseline)
{
    check_against_store(FIXTURES_0_2_0);
}

Test(fixtures, a_store_of_0_3_0_is_checked_against_and_keeps_its_baseline)
{
    check_against_store(FIXTURES_0_3_0);
}

Test(fixtures, a_plug_in_with_header_2_trains_and_its_bundle_replays)
{
    cr_assert_eq(shell("cc -shared -fPIC -o shares.so " FIXTURES_0_2_0 "/shares_plugin.c -lm").code,
                 0);
    expect_pairs(
        FIXTURES_0_2_0 "/classes.json",
        "treeprobe bench --engine reference,./shares.so --device cpu --threads 1 --rows 1000 "
        "--trees 4 --classes 3 --zeros 0.9 --missing 0.05 --repeats 1");
    expect_finding(
        measure(1, "treeprobe replay " FIXTURES_0_2_0 "/bundle.tar.gz --engine ./shares.so"),
        "reproduced", SEVERITY_FAULT, "is not of three classes");
}

Test(fixtures, a_plug_ins_bundle_of_0_3_0_replays)
{
    cr_assert_eq(shell("cc -shared -fPIC -o shares.so " FIXTURES_0_2_0 "/shares_plugin.c -lm").code,
                 0);
    expect_finding(
        measure(1, "treeprobe replay " FIXTURES_0_3_0 "/plugin-bundle.tar.gz --engine ./shares.so"),
        "reproduced", SEVERITY_FAULT, "is not of three classes");
}

/* An interpreter cannot load the worker's library when that has a sanitizer. */
#ifndef __SANITIZE_ADDRESS__

Test(fixtures, a_functions_bundle_of_0_3_0_replays)
{
    expect_finding(measure(1, "treeprobe replay " FIXTURES_0_3_0 "/leak-bundle.tar.gz --trust"),
                   "reproduced", SEVERITY_FAULT, "heap");
}

/* The baseline's function returned 0.25, 0.5 and 0.75. A store names the function's folder. */
Test(fixtures, the_answers_in_a_store_of_0_3_0_are_compared)
{
    write_file("scores.py", "def score():\n    return [0.25, 0.5, 0.8]\n");
    struct outcome_of_run run =
        shell("cp -r " FIXTURES_0_3_0 "/call-store . && "
              "sed -i \"s,/home/user/fx,$PWD,\" call-store/baseline.json && "
              "treeprobe check --store call-store --duration 0.1");
    cr_expect_eq(run.code, 1, "%s", run.err);
    EXPECT_IN(run.out, "[other-answer]");
    EXPECT_IN(run.out, "0.75");
}

#endif
