#include "kernels/gbt/cpu/trainer.h"
#include "tests/support/plain_trainer.h"

#include <criterion/criterion.h>
#include <math.h>
#include <stdlib.h>

static double *predict(const struct gbt_model *model, const struct table *table)
{
    struct error error = {0};
    struct pool *pool = pool_open(2, POOL_FLOATING, &error);
    double *outputs = allocate(table->rows * model->outputs, sizeof *outputs, &error);
    gbt_model_predict(model, table, outputs, pool);
    pool_close(pool);
    return outputs;
}

static void expect_plain_model(const struct problem *problem, unsigned seed)
{
    struct gbt_model model;
    train_on_cpu(problem, "", 2, &model);
    struct plain_model plain = plain_train(problem);
    size_t nodes = model.grown * model.paths;
    double *outputs = predict(&model, &problem->table);
    for (size_t column = 0; column < model.columns; column++)
        cr_assert_arr_eq(model.edges[column].upper, plain.edges[column], sizeof *plain.edges,
                         "edges, seed %u", seed);
    cr_assert_arr_eq(model.splits, plain.splits, nodes * sizeof(unsigned), "splits, seed %u", seed);
    cr_assert_arr_eq(model.leaves, plain.leaves, nodes * sizeof(float), "leaves, seed %u", seed);
    cr_assert_arr_eq(outputs, plain.predictions,
                     problem->table.rows * model.outputs * sizeof(double), "predictions, seed %u",
                     seed);
    free(outputs);
    plain_free(&plain);
    gbt_model_free(&model);
}

Test(trainer, matches_the_plain_trainer_on_odd_tables)
{
    for (unsigned seed = 0; seed < 72; seed++) {
        struct problem problem = awkward_problem(seed, 260);
        expect_plain_model(&problem, seed);
        table_free(&problem.table);
    }
}

Test(trainer, matches_the_plain_trainer_on_several_classes)
{
    for (unsigned seed = 0; seed < 36; seed++) {
        struct problem problem = awkward_multiclass_problem(seed, 100);
        expect_plain_model(&problem, seed);
        table_free(&problem.table);
    }
}

Test(trainer, matches_the_plain_trainer_while_the_scale_moves)
{
    struct problem problem = generated_problem(20000, 4, OBJECTIVE_REGRESSION, 25, 2);
    problem.training.bins = 15;
    problem.training.rate = 1;
    for (size_t row = 0; row < problem.table.rows; row++)
        if (problem.table.values[4 * row] > 0)
            problem.table.targets[row] += 500.0F;
    expect_plain_model(&problem, 0);
    table_free(&problem.table);
}

static void expect_one_hash(struct problem problem, unsigned seed)
{
    static const unsigned thread_counts[] = {1, 2, 3, 5, 16};
    struct hash first = hash_on_cpu(&problem, "portable", 1);
    for (const struct gbt_loops *const *loops = gbt_all_loops; *loops; loops++)
        for (size_t i = 0; (*loops)->supported() && i < COUNT_OF(thread_counts); i++) {
            struct hash other = hash_on_cpu(&problem, (*loops)->name, thread_counts[i]);
            cr_assert_str_eq(other.text, first.text, "seed %u, %s, %u threads", seed,
                             (*loops)->name, thread_counts[i]);
        }
    table_free(&problem.table);
}

Test(trainer, one_model_for_every_thread_count_and_instruction_set)
{
    for (unsigned seed = 100; seed < 136; seed++)
        expect_one_hash(awkward_problem(seed, 9000), seed);
    for (unsigned seed = 100; seed < 112; seed++)
        expect_one_hash(awkward_multiclass_problem(seed, 5000), seed);
}

Test(trainer, one_model_when_nodes_are_cut_by_rows)
{
    expect_one_hash(generated_problem(70001, 40, OBJECTIVE_BINARY, 2, 5), 0);
    expect_one_hash(generated_problem(4000, 3, OBJECTIVE_REGRESSION, 2, MAX_DEPTH), 1);
}

Test(trainer, one_model_when_roots_are_counted_in_batches)
{
    expect_one_hash(generated_multiclass_problem(17000, 70, 7, 2, 2), 0);
}

/* The widths reach each size of group, and each number of passes over one. */
Test(trainer, matches_the_plain_trainer_on_wide_tables)
{
    static const unsigned widths[] = {16, 17, 33, 48, 49, 64, 65, 97, 128, 259};
    for (size_t i = 0; i < COUNT_OF(widths); i++) {
        struct problem problem = generated_problem(300, widths[i], OBJECTIVE_REGRESSION, 2, 4);
        problem.training.bins = 15;
        for (size_t row = 0; row < problem.table.rows; row++)
            problem.table.targets[row] += problem.table.values[(row + 1) * widths[i] - 1];
        expect_plain_model(&problem, widths[i]);
        table_free(&problem.table);
    }
}

/* A node of a sorted table has all its rows in a few blocks, and none in the others. */
Test(trainer, one_model_when_the_nodes_of_a_sorted_table_are_cut)
{
    struct problem problem = generated_problem(90001, 20, OBJECTIVE_REGRESSION, 2, 4);
    for (size_t row = 0; row < problem.table.rows; row++) {
        problem.table.values[row * problem.table.columns] = (float)row;
        problem.table.targets[row] += (float)row / 2000;
    }
    expect_one_hash(problem, 0);
}

Test(trainer, matches_the_plain_trainer_on_sparse_tables)
{
    for (enum objective objective = 0; objectives[objective].name; objective++) {
        struct problem problem = sparse_problem(600, 45, 4, objective);
        problem.training.bins = 31;
        expect_plain_model(&problem, objective);
        table_free(&problem.table);
    }
}

Test(trainer, one_model_however_sparse_columns_are_grouped_and_cut)
{
    expect_one_hash(sparse_problem(70001, 26, 13, OBJECTIVE_BINARY), 0);
    expect_one_hash(sparse_problem(3000, 520, 1000, OBJECTIVE_REGRESSION), 1);
}

Test(trainer, a_sparse_table_costs_by_its_filled_cells)
{
    enum { ROWS = 5000, COLUMNS = 100 };
    struct problem problem = sparse_problem(ROWS, COLUMNS, 1000, OBJECTIVE_BINARY);
    problem.training.depth = 1;
    struct error error = {0};
    struct gbt_model model;
    struct gbt_profile profile = {0};
    struct pool *pool = pool_open(1, POOL_FLOATING, &error);
    struct gbt_cpu *trainer = gbt_cpu_load(&model, &problem.table, &problem.training,
                                           gbt_find_loops(""), pool, &profile, &error);
    gbt_cpu_boost(trainer, 1);
    cr_assert_float_eq(profile.cells / ROWS / COLUMNS, 0.09, 0.01);
    gbt_cpu_free(trainer);
    gbt_model_free(&model);
    pool_close(pool);
    table_free(&problem.table);
}

/* If this fails, the generator or the model changed: raise WORKLOAD_VERSION. */
Test(trainer, workload_version_1_keeps_its_bits)
{
    struct problem binary = generated_problem(100000, 28, OBJECTIVE_BINARY, 20, 6);
    struct problem regression = generated_problem(1000, 32, OBJECTIVE_REGRESSION, 20, 6);
    struct hash hashes[] = {hash_on_cpu(&binary, "", 2), hash_on_cpu(&regression, "", 2)};
    cr_assert_eq(WORKLOAD_VERSION, 1);
    cr_assert_str_eq(hashes[0].text, "6219279080756855");
    cr_assert_str_eq(hashes[1].text, "7208a42d4392f282");
    table_free(&binary.table);
    table_free(&regression.table);
}

/* The textbook's gain, in doubles, for the first tree of a binary task: g is +-1/2 and h is 1/4. */
static double textbook_gain(const struct table *table, size_t column, float edge, double leaves[2])
{
    double gradients[2] = {0};
    double weights[2] = {1, 1};
    for (size_t row = 0; row < table->rows; row++) {
        int side = table->values[row * table->columns + column] > edge ? 1 : 0;
        gradients[side] += 0.5 - table->targets[row];
        weights[side] += 0.25;
    }
    for (int side = 0; side < 2; side++)
        leaves[side] = -0.1 * gradients[side] / weights[side];
    return gradients[0] * gradients[0] / weights[0] + gradients[1] * gradients[1] / weights[1];
}

Test(trainer, a_stump_is_the_textbook_one)
{
    struct problem problem = generated_problem(2000, 6, OBJECTIVE_BINARY, 1, 1);
    struct gbt_model model;
    train_on_cpu(&problem, "", 1, &model);
    double leaves[2];
    double best = 0;
    for (size_t column = 0; column < 6; column++)
        for (unsigned bin = 1; bin < model.edges[column].bins; bin++)
            best = fmax(best, textbook_gain(&problem.table, column, model.edges[column].upper[bin],
                                            leaves));
    unsigned column = gbt_split_column(model.splits[1]);
    double chosen = textbook_gain(
        &problem.table, column, model.edges[column].upper[gbt_split_bin(model.splits[1])], leaves);
    cr_assert_geq(chosen, best * (1 - 1e-4));
    cr_assert_float_eq(model.leaves[0], leaves[0], 1e-5);
    cr_assert_float_eq(model.leaves[1], leaves[1], 1e-5);
    gbt_model_free(&model);
    table_free(&problem.table);
}

/* A constant column cannot be split, so each round is one damped Newton step on the classes'
 * shares. */
Test(trainer, softmax_takes_the_textbook_steps)
{
    enum { ROWS = 1000, CLASSES = 3, ROUNDS = 5 };
    static const double shares[CLASSES] = {0.1, 0.3, 0.6};
    struct problem problem = generated_multiclass_problem(ROWS, 1, CLASSES, ROUNDS, 1);
    problem.training.rate = 1;
    for (size_t row = 0; row < ROWS; row++) {
        problem.table.values[row] = 0;
        problem.table.targets[row] = (float)((row >= 100) + (row >= 400));
    }
    double scores[CLASSES] = {0};
    for (int round = 0; round < ROUNDS; round++) {
        double sum = exp(scores[0]) + exp(scores[1]) + exp(scores[2]);
        for (int i = 0; i < CLASSES; i++) {
            double p = exp(scores[i]) / sum;
            scores[i] -= ROWS * (p - shares[i]) / (ROWS * 2 * p * (1 - p) + 1);
        }
    }
    struct gbt_model model;
    train_on_cpu(&problem, "", 1, &model);
    double *outputs = predict(&model, &problem.table);
    for (int i = 0; i < CLASSES; i++)
        cr_assert_float_eq(outputs[i], scores[i], 1e-4);
    free(outputs);
    gbt_model_free(&model);
    table_free(&problem.table);
}

Test(trainer, missing_values_go_where_their_targets_are)
{
    for (int like_high = 0; like_high < 2; like_high++) {
        struct problem problem = generated_problem(300, 1, OBJECTIVE_REGRESSION, 1, 1);
        problem.training.rate = 1;
        problem.training.l2 = 0;
        for (size_t row = 0; row < 300; row++) {
            problem.table.values[row] = row % 3 == 2 ? NAN : (float)(row % 3);
            problem.table.targets[row] =
                10.0F * (row % 3 == 2 ? (float)like_high : (float)(row % 3));
        }
        struct gbt_model model;
        train_on_cpu(&problem, "", 1, &model);
        double *outputs = predict(&model, &problem.table);
        for (size_t row = 0; row < 3; row++)
            cr_assert_float_eq(outputs[row], problem.table.targets[row], 1e-3);
        free(outputs);
        gbt_model_free(&model);
        table_free(&problem.table);
    }
}

Test(trainer, an_outlier_does_not_drown_the_other_rows)
{
    struct problem problem = generated_problem(50000, 1, OBJECTIVE_REGRESSION, 40, 3);
    problem.training.rate = 0.5;
    problem.training.l2 = 0;
    for (size_t row = 0; row < 50000; row++) {
        problem.table.values[row] = row < 10 ? 2.0F : (float)(row % 2);
        problem.table.targets[row] = row < 10 ? 1e7F : (float)(row % 2);
    }
    struct gbt_model model;
    train_on_cpu(&problem, "", 2, &model);
    double *outputs = predict(&model, &problem.table);
    cr_assert_float_eq(outputs[100], 0, 0.01);
    cr_assert_float_eq(outputs[101], 1, 0.01);
    free(outputs);
    gbt_model_free(&model);
    table_free(&problem.table);
}

/* Column i has the values 0 and 2, but for three rows that have i - 1: below, between and above. */
Test(trainer, values_that_the_sample_misses_get_bins_of_their_own)
{
    enum { ROWS = 300000, COLUMNS = 6 };
    struct problem problem = generated_problem(ROWS, COLUMNS, OBJECTIVE_REGRESSION, 1, 1);
    for (size_t row = 0; row < ROWS; row++)
        for (size_t column = 0; column < COLUMNS; column++)
            problem.table.values[row * COLUMNS + column] =
                row % 7 == 0 ? NAN : (float)(row % 2 * 2);
    struct gbt_model model;
    train_on_cpu(&problem, "", 2, &model);
    cr_assert_eq(gbt_model_revision(&model), 0);
    gbt_model_free(&model);

    for (size_t column = 0; column < 5; column++)
        for (size_t row = 1001 + column; row < ROWS; row += ROWS / 3)
            problem.table.values[row * COLUMNS + column] = (float)column - 1;
    for (size_t row = 5; row < 1005; row++) /* more values than there are bins */
        problem.table.values[row * 298 * COLUMNS + 5] = (float)row;
    train_on_cpu(&problem, "", 2, &model);
    static const unsigned bins[COLUMNS] = {3, 2, 3, 2, 3, MAX_BINS};
    for (size_t column = 0; column < COLUMNS; column++)
        cr_expect_eq(model.edges[column].bins, bins[column], "column %zu", column);
    cr_expect(model.edges[2].upper[1] == 0.5F && model.edges[2].upper[2] == 1.5F);
    cr_expect_eq(gbt_model_revision(&model), 1);
    gbt_model_free(&model);
    expect_one_hash(problem, 0);
}

Test(arithmetic, is_as_close_as_its_comments_say)
{
    for (int i = -30000; i <= 30000; i++) {
        float x = expf((float)i / 1000);
        float score = (float)i / 1500;
        cr_assert_leq(fabs(gbt_reciprocal(x) * (double)x - 1), 7e-6);
        cr_assert_leq(fabs(gbt_lesser_probability(score) * (1 + exp(fabs((double)score))) - 1),
                      2e-5);
    }
}
