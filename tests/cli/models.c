/* What is said of the reference's model, apart from its time. */
#include "tests/support/shell.h"

#define BENCH " treeprobe bench --device cpu --threads 1 --repeats 1 --trainings 1"

TestSuite(models, .init = scratch_enter, .fini = scratch_leave);

/* Each of six flags is set in five rows, and adds 100 to a target that is otherwise 0. */
#define MAKE_FLAGS                                                                                 \
    "awk 'BEGIN { for (row = 0; row < 250000; row++) { y = 0; for (flag = 0; flag < 6; flag++) {"  \
    "set = row %% 50001 == 1000 * flag + 7; y += 100 * set; printf \"%%d,\", set } print y } }'"   \
    " >flags.csv;"

Test(models, rare_flags_are_learned_and_an_older_model_of_them_is_incomparable)
{
    const struct bench_case *item =
        measure(0, MAKE_FLAGS BENCH
                " --data flags.csv --objective regression --trees 30 --rate 0.5 -o new.json")
            ->cases.items;
    cr_assert(item->used.constant_loss > 1 && item->loss < 0.01, "%g", item->loss);

    const char *another_model =
        "sed -E 's/(\"model_hash\": *\")..../\\1zzzz/; s/(\"boost_s\": *)/\\11/'";
    shell("%s new.json >other.json; sed 's/model_revision/unknown/' other.json >old.json",
          another_model);
    cr_expect_eq(measure(1, "treeprobe compare other.json new.json")->comparisons.items->verdict,
                 COMPARISON_WRONG);
    cr_expect_eq(measure(3, "treeprobe compare old.json new.json")->comparisons.items->verdict,
                 COMPARISON_INCOMPARABLE);
}

Test(models, one_that_is_worse_than_a_constant_is_remarked)
{
    const char *task = BENCH " --rows 300 --columns 4 --trees 300";
    expect_finding(measure(0, "%s --rate 1 --l2 0 --min-child-weight 0", task), "poor-model",
                   SEVERITY_WARNING, "Predicting a constant gives 0.69");
    cr_expect_null(finding_of(measure(0, "%s", task), "poor-model"));
}

/* The stub predicts a constant, which beats a training that diverges. */
Test(models, other_work_names_the_engine_with_the_worse_loss)
{
    const char *task = BENCH " --engine reference,$FAKES/stub_engine.so --rows 20k --columns 4";
    expect_finding(measure(0, "%s --trees 20", task), "other-work", SEVERITY_WARNING,
                   "of reference on cpu.");
    expect_finding(
        measure(0, "%s --trees 200 --depth 8 --rate 1 --l2 0 --min-child-weight 0", task),
        "other-work", SEVERITY_WARNING, "of stub on cpu.");
}
