/* What is concluded from made-up cases of the user's libraries. */
#include "bench/commands/advice/recommend.h"
#include "reports/analysis/findings.h"
#include "reports/compare/compare.h"
#include "reports/render/answer.h"
#include "reports/result/schema.h"
#include "reports/result/workload.h"
#include "tests/support/made_up.h"
#include "tests/support/shell.h"
#include "tests/support/tables.h"

#include <math.h>

static struct error error;
static struct result result;
static uint64_t seed;
static double jitter;

static void begin(void)
{
    result_free(&result);
    result_begin(&result, RESULT_BENCH);
    jitter = 0.02;
}

TestSuite(choices, .init = begin);

static struct bench_case *add(const char *engine, unsigned threads, const char *swept,
                              double seconds, double loss)
{
    struct bench_case *item = record_add(&case_record, &result.cases, &error);
    item->spec = (struct case_spec){.engine = engine,
                                    .device = CPU_DEVICE,
                                    .threads = threads,
                                    .engine_parameters = swept,
                                    .swept = swept};
    workload_set_defaults(&item->spec, WORKLOAD_TREES);
    item->id = case_id(&item->spec);
    item->loss = loss;
    item->used.settings = text_format("{\"num_threads\":%u,\"enable_bundle\":false}", threads);
    for (int i = 0; i < 6; i++) {
        struct sample *sample = record_add(&sample_record, &item->samples, &error);
        sample->prepare_s = 0;
        sample->boost_s =
            seconds * exp(jitter * 2 * (random_share(&seed) + random_share(&seed) - 1));
    }
    return item;
}

static const struct recommendation *advice(void)
{
    recommend(&result, &error);
    cr_assert_eq(result.recommendations.count, 1);
    return result.recommendations.items;
}

Test(choices, neither_the_reference_nor_a_worse_loss_is_recommended)
{
    add(REFERENCE_ENGINE, 8, NULL, 0.1, 0.5);
    add("xgboost", 1, NULL, 9, 0.5);
    add("xgboost", 8, NULL, 2, 0.5);
    add("lightgbm", 8, "num_leaves=4", 0.2, 0.6);
    add("lightgbm", 8, "num_leaves=31", 1, 0.502);
    const struct recommendation *given = advice();
    cr_expect_str_eq(given->id, result.cases.items[4].id);
    cr_expect_str_eq(given->against, result.cases.items[2].id);
    cr_expect_float_eq(given->saving, 0.5, 0.03);
    EXPECT_IN(given->headline, "less than xgboost on cpu with 8 threads");
    EXPECT_IN(given->on_loss, "(num_leaves=4)");
    EXPECT_IN(given->python, "params = {\"num_threads\": 8, \"enable_bundle\": False}");
    EXPECT_IN(given->python, "lightgbm.train(params, data, num_boost_round=100)");
    struct answer answer = answer_of(&result, &error);
    EXPECT_IN(answer.headline, "Use lightgbm on cpu (num_leaves=31)");
    answer_free(&answer);
}

Test(choices, a_saving_is_counted_from_the_value_in_the_users_file)
{
    add("lightgbm", 2, "num_leaves=255", 8, 0.499);
    add("lightgbm", 2, "num_leaves=63", 2, 0.55);
    add("lightgbm", 2, "num_leaves=31", 1, 0.5);
    LIST_EACH (item, &result.cases)
        item->spec.settings = "{\"num_leaves\":63}";
    double saving = advice()->saving;
    cr_expect_float_eq(saving, 0.5, 0.03);
}

Test(choices, noise_is_seldom_called_a_saving_and_hardly_hides_a_large_one)
{
    int claims[2] = {0};
    for (int run = 0; run < 400; run++) {
        begin();
        jitter = 0.2;
        bool is_real = run % 2;
        for (unsigned threads = 1; threads <= 4; threads++)
            add("lightgbm", threads, NULL, is_real && threads == 2 ? 0.5 : 1, 0.5);
        claims[is_real] += !isnan(advice()->saving);
    }
    cr_expect_leq(claims[0], 10);
    cr_expect_geq(claims[1], 180);
}

Test(choices, one_sample_claims_nothing)
{
    add("xgboost", 2, NULL, 2, 0.5)->samples.count = 1;
    add("lightgbm", 2, NULL, 1, 0.5)->samples.count = 1;
    const struct recommendation *given = advice();
    cr_expect(isnan(given->saving) && text_equal(given->id, result.cases.items[0].id));
    EXPECT_IN(given->on_speed, "--repeats 6");
}

Test(choices, the_reference_alone_gives_no_recommendation)
{
    add(REFERENCE_ENGINE, 1, NULL, 2, 0.5);
    add(REFERENCE_ENGINE, 2, NULL, 1, 0.5);
    recommend(&result, &error);
    cr_expect_eq(result.recommendations.count, 0);
}

static const char *headline_beside_the_reference(double loss)
{
    begin();
    add(REFERENCE_ENGINE, 1, NULL, 2, 0.5);
    add("stub", 1, NULL, 1, loss);
    struct answer answer = answer_of(&result, &error);
    const char *headline = answer.headline;
    answer_free(&answer);
    return headline;
}

Test(choices, the_fastest_engine_is_named_with_its_loss_if_that_is_worse)
{
    EXPECT_IN(headline_beside_the_reference(0.69),
              "but its loss is 0.69, and reference on cpu reaches 0.5");
    EXPECT_IN(headline_beside_the_reference(0.51), "stub on cpu is the fastest");
    cr_expect(!text_has(headline_beside_the_reference(0.51), "loss"));
}

static enum severity severity_of_deep_trees(bool ignores_depth, unsigned own_depth)
{
    begin();
    struct bench_case *item = add("lightgbm", 2, NULL, 1, 0.5);
    item->used.depth = 14;
    item->used.ignores_depth = ignores_depth;
    item->spec.own_depth = own_depth;
    find_case_problems(&result, &error);
    cr_assert_not_null(finding_of(&result, "other-work"));
    return finding_of(&result, "other-work")->severity;
}

Test(choices, a_device_that_is_known_to_ignore_our_depth_is_no_warning)
{
    cr_expect_eq(severity_of_deep_trees(true, 0), SEVERITY_NOTE);
    cr_expect_eq(severity_of_deep_trees(true, 8), SEVERITY_WARNING);
    cr_expect_eq(severity_of_deep_trees(false, 0), SEVERITY_WARNING);
}

static void add_predictions(struct result *input, double row_s)
{
    struct bench_case *item = input->cases.items;
    item->used.batch_rows = 1000;
    LIST_EACH (sample, &item->samples) {
        sample->predict_batch_s = 1e-3 * (1 + 0.02 * random_share(&seed));
        sample->predict_row_s = row_s * (1 + 0.02 * random_share(&seed));
    }
}

Test(choices, a_slower_prediction_is_found_beside_an_unchanged_training)
{
    struct simulation machine = {.seed = 1, .jitter = 0.01};
    struct result *summary = made_up_summary();
    add_predictions(made_up_input(summary, &machine, 1), 1e-5);
    add_predictions(made_up_input(summary, &machine, 1), 2e-5);
    compare_inputs(summary, &error);
    size_t rows = 0;
    LIST_EACH (row, &summary->comparisons) {
        rows += row->kind == OF_PREDICTED_BATCH || row->kind == OF_PREDICTED_ROW;
        cr_expect_eq(row->verdict,
                     row->kind == OF_PREDICTED_ROW ? COMPARISON_SLOWER : COMPARISON_SAME, "%s",
                     row->id);
    }
    cr_expect_eq(rows, 2);
    expect_finding(summary, "slower", SEVERITY_FAULT, "predicting 1 row");
    struct answer answer = answer_of(summary, &error);
    EXPECT_IN(answer.headline, "Prediction is slower");
    answer_free(&answer);
}
