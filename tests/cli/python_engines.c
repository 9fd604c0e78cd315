/* CatBoost and scikit-learn, which run in the interpreter that TREEPROBE_TEST_PYTHON names. */
#include "kernels/gbt/formula.h"
#include "tests/support/shell.h"

#include <stdlib.h>

TestSuite(python_engines, .init = scratch_enter, .fini = scratch_leave);

Test(python_engines, a_missing_package_is_named_with_the_interpreter_and_the_pip_command)
{
    struct outcome_of_run run =
        shell("python3 -m venv --without-pip bare;"
              "PYTHONPATH= treeprobe bench --device cpu --engine sklearn --python bare/bin/python");
    cr_assert_eq(run.code, 3, "%s", run.err);
    EXPECT_IN(run.err, "bare/bin/python -m pip install scikit-learn");
    run = shell("treeprobe bench --engine catboost=/bin/sh");
    cr_assert_eq(run.code, 2);
    EXPECT_IN(run.err, "give its interpreter with --python");
}

/* An interpreter cannot load the worker's library when that has a sanitizer. */
#ifndef __SANITIZE_ADDRESS__

Test(python_engines, an_installed_package_that_does_not_load_is_a_fault)
{
    write_file("site/catboost/__init__.py", "raise ValueError('numpy.dtype size changed')\n");
    expect_finding(measure(1, "python3 -m venv --without-pip bare; PYTHONPATH=site treeprobe bench "
                              "--engine catboost --rows 100 --device cpu --python bare/bin/python"),
                   "cannot-import", SEVERITY_FAULT, "numpy.dtype size changed");
}

#define PYTHON "\"$TREEPROBE_TEST_PYTHON\""
#define ON_CPU " --python " PYTHON " --device cpu --threads 1"
#define BENCH "treeprobe bench --repeats 1 --trainings 1" ON_CPU
#define SMALL " --rows 500 --columns 5 --trees 3"
#define STAGED "PYTHONDONTWRITEBYTECODE=1 PYTHONPATH=$SOURCE/tests/cli/python_engines FAULT="

static void need_packages(void)
{
    if (!getenv("TREEPROBE_TEST_PYTHON"))
        cr_skip_test("TREEPROBE_TEST_PYTHON names no interpreter with CatBoost and scikit-learn");
}

static const struct result *expect_matched_work(const char *task, double most_loss_gap)
{
    need_packages();
    const struct result *result = measure(
        0,
        BENCH
        " --engine reference,catboost,sklearn --rows 10k --columns 10 --trees 12 --depth 4 %s",
        task);
    const struct bench_case *reference = result->cases.items;
    cr_assert_eq(result->cases.count, 3);
    for (const struct bench_case *item = reference + 1; item < reference + 3; item++) {
        cr_expect_leq(fabs(item->loss / reference->loss - 1), most_loss_gap, "%s: %g against %g",
                      item->id, item->loss, reference->loss);
        cr_expect(item->used.depth == 4 && item->used.leaves_per_tree > 14 &&
                      item->used.threads == 1 && text_equal(item->used.device, "cpu"),
                  "%s", item->id);
        cr_expect(text_ends_with(item->used.library, item->spec.engine));
        cr_expect_str_eq(
            item->used.version,
            fact_text(&result->environment, text_format("package.%s", item->spec.engine)));
    }
    cr_expect_str_empty(shell("ls").out, "nothing is written to the user's folder");
    return result;
}

Test(python_engines, do_the_work_of_the_reference_on_two_classes)
{
    cr_expect_null(finding_of(expect_matched_work("--objective binary", 0.01), "other-work"));
}

Test(python_engines, do_the_work_of_the_reference_on_a_regression_with_gaps)
{
    cr_expect_null(finding_of(expect_matched_work("--objective regression --missing 0.1", 0.02),
                              "other-work"));
}

Test(python_engines, catboost_shares_its_trees_among_several_classes)
{
    const struct result *result = expect_matched_work("--classes 3", 0.05);
    cr_expect(result->cases.items[1].used.trees == 12 && result->cases.items[2].used.trees == 36);
    expect_finding(result, "other-work", SEVERITY_NOTE, "one tree a round for all classes");
}

Test(python_engines, a_parameter_takes_effect_under_any_of_its_names)
{
    need_packages();
    const struct bench_case *cases =
        measure(0, BENCH SMALL " --engine catboost,sklearn --param catboost:max_depth=2 "
                               "--param catboost:subsample=0.5 --param sklearn:max_leaf_nodes=3")
            ->cases.items;
    cr_expect_eq(cases[0].used.depth, 2);
    cr_expect_eq(cases[1].used.leaves_per_tree, 3);
}

Test(python_engines, an_unknown_or_bad_parameter_is_bad_input)
{
    need_packages();
    struct outcome_of_run run = shell(BENCH SMALL " --engine catboost --param detph=3");
    cr_expect_eq(run.code, 2);
    EXPECT_IN(run.err, "Unknown option {detph}");
    run = shell(BENCH SMALL " --engine sklearn --param max_bins=abc");
    cr_expect_eq(run.code, 2);
    EXPECT_IN(run.err, "'max_bins' parameter");
}

/* The target alternates along the shops' numbers, so one split finds it only if they are
 * categories.
 */
Test(python_engines, own_settings_bring_the_defaults_and_the_categories_of_the_library)
{
    need_packages();
    shell("seq 0 1999 | awk '{print \"s\" $1 %% 24 \",\" $1 %% 7 \",\" $1 %% 2}' >t.csv");
    write_file("c.json", "{'iterations': 5, 'depth': 1, 'learning_rate': 0.9, 'verbose': 100}");
    write_file("s.json",
               "{'max_iter': 5, 'max_depth': 1, 'max_leaf_nodes': None, 'learning_rate': 0.9}");
    const struct result *result =
        measure(0, BENCH " --data t.csv --params catboost:c.json --params sklearn:s.json");
    cr_assert_eq(result->cases.count, 2);
    LIST_EACH (item, &result->cases)
        cr_expect(item->used.trees == 5 && item->used.leaves_per_tree == 2 && item->loss < 0.1 &&
                      item->samples.items->predict_row_s > 0,
                  "%s: %g", item->id, item->loss);
    cr_expect(!text_has(result->cases.items[0].used.settings, "grow_policy"));
    EXPECT_IN(result->cases.items[1].used.settings, "\"max_leaf_nodes\":null");
    cr_expect_str_eq(shell("ls").out, "c.json\ns.json\nt.csv\n");
}

/* The warm-up sees one class and an empty column, and only a held-out row has the last class. */
Test(python_engines, a_sorted_table_with_a_class_that_is_never_trained_on_is_no_fault)
{
    need_packages();
    shell("seq 6000 | awk '{print $1 \",\" ($1 > 5500 ? $1 : \"NA\") \",\" ($1 > 5500) + ($1 == "
          "6000)}' >t.csv");
    const struct result *result =
        measure(0, BENCH " --engine catboost,sklearn --data t.csv --header no --objective "
                         "multiclass --trees 30 --depth 2");
    LIST_EACH (item, &result->cases)
        cr_expect_lt(item->loss, 0.2, "%s: %g", item->id, item->loss);
}

Test(python_engines, catboost_without_a_gpu_is_skipped_and_gets_no_time)
{
    need_packages();
    const struct result *result = measure(
        3, "CUDA_VISIBLE_DEVICES= treeprobe bench --engine catboost --device cuda --python " PYTHON
               SMALL);
    expect_finding(result, "skipped", SEVERITY_WARNING, "it needs an NVIDIA GPU");
}

Test(python_engines, the_leak_check_knows_of_catboosts_own_allocator)
{
    need_packages();
    write_file("fit.py", "import catboost\ndef fit(): pass\n");
    expect_finding(measure(0, "treeprobe leak --cycles 64 --call fit.py:fit --python " PYTHON),
                   "private-allocator", SEVERITY_NOTE, "mimalloc");
}

Test(python_engines, kept_catboost_models_are_the_first_suspect)
{
    need_packages();
    write_file("fit.py", "import catboost\nkept = []\ndef fit():\n"
                         "    model = catboost.CatBoostRegressor(1, depth=1, thread_count=1, "
                         "verbose=0, allow_writing_files=False)\n"
                         "    kept.append(model.fit([[0], [1]], [0, 1]))\n");
    expect_finding(
        measure(1,
                "treeprobe leak --loops training --cycles 900 --call fit.py:fit --python " PYTHON),
        "leak", SEVERITY_FAULT, "The first suspect is your `kept`");
}

static void expect_reproducer(const char *fault, const char *command)
{
    need_packages();
    measure(1, STAGED "%s treeprobe %s --engine catboost -o r.json" ON_CPU, fault, command);
    struct outcome_of_run run =
        shell(STAGED "%s treeprobe bundle r.json -o b.tar.gz --python " PYTHON
                     " && mkdir x && tar -C x --strip-components 1 -xf b.tar.gz",
              fault);
    cr_assert_eq(run.code, 0, "%s", run.err);
    EXPECT_IN(run.out, "There is a reproducer in Python. It was run here, and shows the fault.");
    cr_expect_eq(shell(PYTHON " x/reproducer.py").code, 0);
}

Test(python_engines, a_bundle_of_an_error_has_a_reproducer_and_is_replayed)
{
    expect_reproducer("error",
                      "bench --repeats 1 --rows 20 --columns 1 --trees 1 --depth 1 --bins 2");
    measure(1, STAGED "error treeprobe replay b.tar.gz --python " PYTHON);
    measure(0, "treeprobe replay b.tar.gz --python " PYTHON);
    cr_expect_eq(shell(STAGED "error " PYTHON " x/reproducer.py --git-bisect").code, 1);
    write_file("broken/catboost.py", "raise ImportError\n");
    cr_expect_eq(shell("PYTHONPATH=broken " PYTHON " x/reproducer.py --git-bisect").code, 125);
}

Test(python_engines, a_bundle_of_a_leak_has_a_reproducer)
{
    expect_reproducer(
        "leak",
        "leak --loops training --cycles 64 --rows 20 --columns 1 --trees 1 --depth 1 --bins 2");
}

static void write_formula(const char *path, struct formula formula, size_t rows, size_t columns)
{
    FILE *file = fopen(path, "we");
    cr_assert(file);
    for (size_t row = 0; row < rows; row++) {
        float cells[16];
        cells[columns] = formula_row(&formula, cells, columns, row);
        fwrite(cells, sizeof *cells, columns + 1, file);
    }
    fclose(file);
}

Test(python_engines, a_reproducer_makes_the_table_that_was_trained_on)
{
    need_packages();
    write_formula("regression", (struct formula){.seed = 7, .zeros = 0.2, .missing = 0.1}, 999, 12);
    write_formula("binary", (struct formula){.seed = 7, .is_binary = 1}, 999, 3);
    write_formula("multiclass", (struct formula){.seed = 7, .classes = 6}, 999, 4);
    write_file(
        "same.py",
        "import numpy, reproducer\n"
        "for objective, columns, classes, zeros, missing in [('regression', 12, 0, 0.2, 0.1),\n"
        "        ('binary', 3, 0, 0, 0), ('multiclass', 4, 6, 0, 0)]:\n"
        "    case = dict(globals(), seed=7, rows=999, constant_labels=False)\n"
        "    made = numpy.column_stack(reproducer.make_table(case)).ravel()\n"
        "    numpy.testing.assert_array_equal(made, numpy.fromfile(objective, 'f4'))\n");
    struct outcome_of_run run =
        shell("PYTHONPATH=$SOURCE/bench/commands/bundle/parts " PYTHON " -B same.py");
    cr_expect_eq(run.code, 0, "%s", run.err);
}

/* Each worker notes its id, and leaves a mark if an earlier one is still there. */
Test(python_engines, those_that_run_tries_start_together)
{
    need_packages();
    write_file(
        "site/sitecustomize.py",
        "import os, sys\n"
        "if sys.argv[0].endswith('treeprobe_worker.py'):\n"
        "    with open('workers', 'a') as file:\n"
        "        print(os.getpid(), file=file)\n"
        "    if sum(os.path.exists('/proc/' + id) for id in open('workers').read().split()) > 1:\n"
        "        open('together', 'w').close()\n");
    const struct result *result =
        measure(0, "PYTHONPATH=$PWD/site treeprobe run --quick -o r.json --parts libraries "
                   "--device cpu --python " PYTHON);
    if (fact_number(&result->environment, "cpu.usable") < 2)
        cr_skip_test("one CPU starts one worker at a time");
    cr_expect_eq(shell("test -e together").code, 0);
    const struct bench_case *second = result->cases.items + 1;
    cr_assert(text_equal(second->spec.engine, "sklearn") && second->samples.count == 3);
    cr_expect_str_eq(second->samples.items[0].predictions, second->samples.items[2].predictions);
}

#endif
