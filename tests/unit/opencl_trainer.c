#include "kernels/bfgs/bfgs.h"
#include "kernels/checks/context.h"
#include "kernels/gbt/opencl/audit.h"
#include "kernels/gbt/opencl/state.h"
#include "tests/support/tables.h"

#include <criterion/criterion.h>

static struct opencl_session session;
static struct gbt_program program;

static void build(void)
{
    struct error error = {0};
    cr_assert(gbt_program_build(&program, &session, &error), "%s", error.message);
}

static void open_device(void)
{
    open_first_device(&session);
}

static void close_device(void)
{
    gbt_program_free(&program);
    opencl_close(&session);
}

static void expect_cpu_model(struct problem problem, unsigned seed)
{
    struct hash on_device = hash_on_device(&problem, &program);
    struct hash on_cpu = hash_on_cpu(&problem, "", 1);
    cr_assert_str_eq(on_device.text, on_cpu.text, "seed %u", seed);
    table_free(&problem.table);
}

static bool always(void *context)
{
    (void)context;
    return true;
}

static void ignore_phase(const char *phase)
{
    (void)phase;
}

TestSuite(opencl_trainer, .init = open_device, .fini = close_device);

Test(opencl_trainer, matches_the_cpu_on_odd_tables)
{
    build();
    for (unsigned seed = 200; seed < 296; seed++)
        expect_cpu_model(awkward_problem(seed, 9000), seed);
}

Test(opencl_trainer, matches_the_cpu_on_large_and_deep_trees)
{
    build();
    expect_cpu_model(generated_problem(60000, 20, OBJECTIVE_REGRESSION, 6, 5), 0);
    expect_cpu_model(generated_problem(6000, 3, OBJECTIVE_REGRESSION, 2, MAX_DEPTH), 1);
    expect_cpu_model(sparse_problem(9000, 300, 30, OBJECTIVE_BINARY), 2);
}

Test(opencl_trainer, matches_the_cpu_on_several_classes)
{
    build();
    for (unsigned seed = 200; seed < 224; seed++)
        expect_cpu_model(awkward_multiclass_problem(seed, 5000), seed);
    session.limits.allocation_bytes = 50000;
    session.limits.compute_units = 7;
    for (unsigned seed = 224; seed < 232; seed++)
        expect_cpu_model(awkward_multiclass_problem(seed, 2049), seed);
}

/* The CPU counts these roots in one batch, in one with a class left over, and in two. The last
 * table has sparse columns too. */
Test(opencl_trainer, matches_the_cpu_where_that_counts_roots_in_batches)
{
    build();
    expect_cpu_model(generated_multiclass_problem(17001, 70, 6, 2, 2), 0);
    expect_cpu_model(generated_multiclass_problem(17001, 9, 9, 2, 2), 1);
    struct problem mixed = sparse_problem(17001, 40, 4, OBJECTIVE_MULTICLASS);
    mixed.training.classes = 15;
    mixed.training.depth = 2;
    expect_cpu_model(mixed, 2);
}

/* Deep trees have large histograms, so that these five grow as batches of three and two. */
static struct problem problem_with_two_batches(void)
{
    return generated_multiclass_problem(3000, 40, 5, 2, 8);
}

Test(opencl_trainer, classes_take_no_more_than_their_share_of_memory)
{
    static const size_t row_counts[] = {1000, 580000, 10000000};
    for (size_t i = 0; i < COUNT_OF(row_counts); i++)
        for (unsigned classes = 2; classes <= MAX_CLASSES; classes++) {
            size_t rows = row_counts[i];
            struct training training = {.objective = OBJECTIVE_BINARY, .depth = 8, .bins = 255};
            double for_one = gbt_opencl_needs(rows, 54, &training).device_bytes;
            training.objective = OBJECTIVE_MULTICLASS;
            training.classes = classes;
            cr_assert_leq(gbt_opencl_needs(rows, 54, &training).device_bytes,
                          for_one + 16.0 * (double)rows * classes + (32 << 20));
        }
}

Test(opencl_trainer, splits_a_table_over_buffers)
{
    build();
    session.limits.allocation_bytes = 50000;
    for (unsigned seed = 300; seed < 324; seed++)
        expect_cpu_model(awkward_problem(seed, 9000), seed);
}

/* Each table goes up in two shards of several parts. The second has columns to fill up its last
 * group, which lie over what the first left in the pinned memory. */
Test(opencl_trainer, uploads_a_table_in_parts)
{
    session.limits.allocation_bytes = 1 << 20;
    session.limits.shares_host_memory = false;
    build();
    expect_cpu_model(generated_problem(25001, 64, OBJECTIVE_REGRESSION, 2, 3), 0);
    struct problem noise = generated_problem(25001, 33, OBJECTIVE_REGRESSION, 2, 3);
    for (size_t row = 0; row < noise.table.rows; row++)
        noise.table.targets[row] = (float)(gbt_mix((unsigned)row) % 100);
    expect_cpu_model(noise, 1);
}

Test(opencl_trainer, does_not_depend_on_the_launch_shape)
{
    session.limits.work_group_size = 64;
    session.limits.compute_units = 7;
    build();
    cr_assert_eq(program.count_group, 64);
    for (unsigned seed = 400; seed < 412; seed++)
        expect_cpu_model(awkward_problem(seed, 9000), seed);
}

Test(opencl_trainer, splits_a_table_for_a_weak_gpu_with_a_watchdog)
{
    struct error error = {0};
    session.limits.compute_units = 1;
    session.limits.items_per_compute_unit = 128;
    session.limits.may_have_watchdog = true;
    build();
    struct problem problem = generated_problem(40000, 28, OBJECTIVE_BINARY, 2, 3);
    struct pool *pool = pool_open(1, POOL_FLOATING, &error);
    struct gbt_model model;
    struct gbt_opencl *trainer =
        gbt_opencl_load(&model, &problem.table, &problem.training, &program, pool, NULL, &error);
    cr_assert_eq(trainer->shards.count, 3);
    gbt_opencl_free(trainer);
    gbt_model_free(&model);
    pool_close(pool);
    expect_cpu_model(problem, 0);
}

Test(opencl_trainer, refuses_a_device_with_too_little_local_memory)
{
    struct error error = {0};
    session.limits.local_bytes = 16384;
    cr_assert_not(gbt_program_build(&program, &session, &error));
    cr_assert_eq(error.kind, ERROR_UNAVAILABLE);
}

static void expect_twins_agree(struct problem problem, unsigned seed)
{
    struct error error = {0};
    struct pool *pool = pool_open(1, POOL_FLOATING, &error);
    struct gbt_model model;
    struct gbt_audit audit;
    struct gbt_opencl *trainer =
        gbt_opencl_load(&model, &problem.table, &problem.training, &program, pool, NULL, &error);
    cr_assert(trainer &&
                  gbt_opencl_audit(trainer, &problem.table, pool, always, NULL, &audit, &error),
              "%s", error.message);
    cr_assert(audit.rounds == problem.training.trees, "seed %u: %s %s", seed, audit.kernel,
              audit.mismatch);
    gbt_opencl_free(trainer);
    gbt_model_free(&model);
    table_free(&problem.table);
    pool_close(pool);
}

Test(opencl_trainer, each_kernel_agrees_with_its_twin)
{
    build();
    session.limits.allocation_bytes = 50000;
    for (unsigned seed = 600; seed < 648; seed++)
        expect_twins_agree(awkward_problem(seed, 2049), seed);
    for (unsigned seed = 600; seed < 612; seed++)
        expect_twins_agree(awkward_multiclass_problem(seed, 700), seed);
}

Test(opencl_trainer, grows_a_round_in_batches_of_unequal_size)
{
    build();
    struct problem problem = problem_with_two_batches();
    cr_assert_eq(
        gbt_opencl_shape(problem.table.rows, problem.table.columns, &problem.training).trees, 3);
    expect_cpu_model(problem, 0);
    expect_twins_agree(problem_with_two_batches(), 0);
}

static bool is_binned_on_device(size_t rows, size_t columns)
{
    struct error error = {0};
    struct problem problem = generated_problem(rows, columns, OBJECTIVE_BINARY, 1, 1);
    struct pool *pool = pool_open(1, POOL_FLOATING, &error);
    struct gbt_model model;
    struct gbt_opencl *trainer =
        gbt_opencl_load(&model, &problem.table, &problem.training, &program, pool, NULL, &error);
    cr_assert(trainer, "%s", error.message);
    bool on_device = trainer->was_binned_on_device;
    gbt_opencl_free(trainer);
    gbt_model_free(&model);
    pool_close(pool);
    table_free(&problem.table);
    return on_device;
}

Test(opencl_trainer, a_card_bins_a_table_that_has_a_full_sample_and_leaves_room)
{
    session.limits.shares_host_memory = false;
    build();
    cr_assert(is_binned_on_device(GBT_SAMPLE_ROWS, 3));
    cr_assert_not(is_binned_on_device(GBT_SAMPLE_ROWS - 1, 3));
    session.limits.global_bytes = 64 << 20;
    cr_assert(is_binned_on_device(100000, 3));
    cr_assert_not(is_binned_on_device(100000, 32));
}

/* The last table has more columns than are sorted at once, and fills each lane more than once. */
Test(opencl_trainer, a_card_finds_the_same_bins_as_the_cpu)
{
    static const size_t sizes[][2] = {{32768, 8},  {32769, 1},  {65535, 9},
                                      {300001, 8}, {40000, 33}, {34000, 131}};
    session.limits.shares_host_memory = false;
    build();
    for (unsigned i = 0; i < COUNT_OF(sizes); i++)
        expect_cpu_model(awkward_problem_of_size(i, sizes[i][0], sizes[i][1]), i);
    expect_twins_agree(awkward_problem_of_size(7, 33000, 33), 7);
}

/* Small enough for a simulator: scripts/check-kernels runs this suite under Oclgrind. */
TestSuite(simulated, .init = open_device, .fini = close_device);

Test(simulated, trainer)
{
    build();
    for (unsigned seed = 500; seed < 506; seed++) {
        struct problem problem = awkward_problem(seed, 300);
        problem.training.trees = 2;
        problem.training.depth = MIN_OF(problem.training.depth, 3);
        expect_cpu_model(problem, seed);
    }
}

Test(simulated, trainer_with_several_work_groups_and_buffers)
{
    session.limits.work_group_size = 32;
    session.limits.compute_units = 1;
    session.limits.allocation_bytes = 20000;
    build();
    expect_cpu_model(generated_problem(1200, 18, OBJECTIVE_REGRESSION, 2, 4), 0);
    expect_cpu_model(generated_multiclass_problem(500, 3, 3, 2, 3), 1);
}

Test(simulated, binning_on_a_card)
{
    session.limits.shares_host_memory = false;
    session.limits.work_group_size = 64;
    build();
    cr_assert(is_binned_on_device(GBT_SAMPLE_ROWS, 1));
}

Test(simulated, bfgs_split_over_buffers)
{
    struct error error = {0};
    struct bfgs_matrix matrix;
    struct bfgs_outcome outcome;
    session.limits.work_group_size = 4;
    session.limits.allocation_bytes = 400;
    cl_program update = bfgs_build(&session, &error);
    cr_assert(update && bfgs_matrix_on_device(&matrix, 10, &session, update, &error) &&
                  bfgs_minimise(&matrix, 10, ignore_phase, &outcome, &error),
              "%s", error.message);
    cr_assert_lt(outcome.largest_gradient, 1e-10);
    matrix.free(matrix.state);
    opencl_release_program(update);
}

Test(simulated, checks)
{
    struct error error = {0};
    struct result result = {0};
    struct device device = {.id = "simulated", .type = DEVICE_CPU, .global_memory_bytes = 3e5};
    struct check_context checker = {
        .session = &session,
        .device = &device,
        .threads = 1,
        .quick = true,
        .announce = ignore_phase,
        .checks = &result.checks,
    };
    session.limits.work_group_size = 2;
    session.limits.allocation_bytes = 100000;
    cr_assert(check_allocation(&checker, &error) && check_answers(&checker, &error) &&
                  check_floats(&checker, &error),
              "%s", error.message);
    cr_assert_geq(result.checks.count, 10);
    LIST_EACH (check, &result.checks)
        cr_assert_leq(check->status.outcome, OUTCOME_SKIPPED, "%s: %s", check->id,
                      check->status.reason);
    result_free(&result);
}
