#include "tests/support/tables.h"

#include "kernels/gbt/cpu/trainer.h"
#include "kernels/gbt/generate.h"

#include <criterion/criterion.h>
#include <math.h>

#define PICK(state, ...)                                                                           \
    ((const double[]){                                                                             \
        __VA_ARGS__}[next_random(state) % (sizeof((double[]){__VA_ARGS__}) / sizeof(double))])

uint32_t next_random(uint64_t *state)
{
    *state = *state * 6364136223846793005U + 1442695040888963407U;
    uint32_t high = (uint32_t)(*state >> 32);
    return high ^ high >> 15;
}

double random_share(uint64_t *state)
{
    return (next_random(state) + 0.5) / 4294967296.0;
}

enum column_kind {
    SMOOTH,
    TIED,
    CONSTANT,
    ALL_MISSING,
    HALF_MISSING,
    SPARSE,
    EXTREME,
    COPY_OF_FIRST,
    COLUMN_KINDS
};

static float odd_value(enum column_kind kind, float first, uint64_t *state)
{
    double share = random_share(state);
    const double values[COLUMN_KINDS] = {
        [SMOOTH] = share - 0.5,
        [TIED] = floor(3 * share),
        [CONSTANT] = 7,
        [ALL_MISSING] = NAN,
        [HALF_MISSING] = share < 0.5 ? NAN : share,
        [SPARSE] = share < 0.95 ? 0 : share,
        [EXTREME] = PICK(state, -INFINITY, -3e38, -1e-40, -0.0, 0.0, 1e-45, 3e38, INFINITY),
        [COPY_OF_FIRST] = first,
    };
    return (float)values[kind];
}

static float odd_target(unsigned kind, const float *values, size_t columns, uint64_t *state)
{
    double signal = 0;
    for (size_t i = 0; i < columns; i += 3)
        signal += isfinite(values[i]) ? fmax(fmin(values[i], 1), -1) : 0.7;
    double noise = random_share(state) - 0.5;
    const double targets[] = {signal + noise,          3,
                              tan(M_PI * noise) * 1e6, 1e-30 * signal,
                              1e7 + floor(8 * signal), noise > 0.49};
    return (float)targets[kind % COUNT_OF(targets)];
}

static struct problem fill_awkwardly(unsigned seed, uint64_t state, size_t rows, size_t columns)
{
    struct problem problem = {.training = {.objective = seed % 2, .trees = 3, .seed = seed}};
    problem.training.depth = (unsigned)PICK(&state, 1, 2, 3, 4, 6, 7);
    problem.training.bins = (unsigned)PICK(&state, 2, 15, 16, 63, 255, 255);
    problem.training.rate = PICK(&state, 0.1, 0.3, 1);
    problem.training.l2 = PICK(&state, 0, 1, 1, 30);
    problem.training.min_child_weight = PICK(&state, 0, 1, 1, 10);
    struct error error = {0};
    cr_assert(table_allocate(&problem.table, rows, columns, &error));
    unsigned first_kind = next_random(&state) % COLUMN_KINDS;
    unsigned target_kind = seed / 2;
    for (size_t row = 0; row < rows; row++) {
        float *values = problem.table.values + row * columns;
        for (size_t i = 0; i < columns; i++)
            values[i] = odd_value((first_kind + i) % COLUMN_KINDS, values[0], &state);
        float target = odd_target(target_kind, values, columns, &state);
        problem.table.targets[row] = seed % 2 ? (float)(target > 0.5F) : target;
    }
    return problem;
}

struct problem awkward_problem(unsigned seed, size_t most_rows)
{
    uint64_t state = seed * 0x9E3779B97F4A7C15U + 1;
    size_t rows =
        (size_t)fmin(PICK(&state, 1, 2, 7, 50, 257, 700, 2049, 5000, 9000), (double)most_rows);
    size_t columns = (size_t)PICK(&state, 1, 1, 2, 5, 16, 17, 31, 33, 50);
    return fill_awkwardly(seed, state, rows, columns);
}

struct problem awkward_problem_of_size(unsigned seed, size_t rows, size_t columns)
{
    return fill_awkwardly(seed, seed * 0x9E3779B97F4A7C15U + 1, rows, columns);
}

struct problem awkward_multiclass_problem(unsigned seed, size_t most_rows)
{
    uint64_t state = seed;
    unsigned classes = (unsigned)PICK(&state, 2, 3, 3, 5, 7, 11, MAX_CLASSES);
    struct problem problem = awkward_problem(2 * seed, most_rows);
    problem.training.objective = OBJECTIVE_MULTICLASS;
    problem.training.classes = classes;
    if (classes == MAX_CLASSES) {
        problem.training.trees = 2;
        problem.training.depth = MIN_OF(problem.training.depth, 2);
    }
    for (size_t row = 0; row < problem.table.rows; row++)
        problem.table.targets[row] =
            floorf(fmodf(fabsf(3 * problem.table.targets[row]), (float)classes));
    return problem;
}

static struct pool *open_pool(unsigned threads)
{
    struct error error = {0};
    struct pool *pool = pool_open(threads, POOL_FLOATING, &error);
    cr_assert(pool, "%s", error.message);
    return pool;
}

static struct problem generate(size_t rows, size_t columns, enum objective objective,
                               unsigned classes, unsigned trees, unsigned depth)
{
    struct problem problem = {.training = {
                                  .objective = objective,
                                  .classes = classes,
                                  .trees = trees,
                                  .depth = depth,
                                  .bins = MAX_BINS,
                                  .seed = 1,
                                  .rate = 0.1,
                                  .l2 = 1,
                                  .min_child_weight = 1,
                              }};
    struct error error = {0};
    struct pool *pool = open_pool(1);
    cr_assert(table_allocate(&problem.table, rows, columns, &error));
    generate_table(&problem.table, 0, &(struct case_spec){.training = problem.training}, pool);
    pool_close(pool);
    return problem;
}

struct problem generated_problem(size_t rows, size_t columns, enum objective objective,
                                 unsigned trees, unsigned depth)
{
    return generate(rows, columns, objective, 0, trees, depth);
}

struct problem generated_multiclass_problem(size_t rows, size_t columns, unsigned classes,
                                            unsigned rounds, unsigned depth)
{
    return generate(rows, columns, OBJECTIVE_MULTICLASS, classes, rounds, depth);
}

struct problem sparse_problem(size_t rows, size_t columns, size_t dense_every,
                              enum objective objective)
{
    static const float common_values[] = {0, NAN, 0, 9, -9};
    struct problem problem =
        generate(rows, columns, objective, objective == OBJECTIVE_MULTICLASS ? 3 : 0, 2, 5);
    uint64_t state = rows;
    for (size_t row = 0; row < rows; row++) {
        bool is_full = row % 97 == 0;
        for (size_t column = 0; !is_full && column < columns; column++)
            if ((column + 1) % dense_every != 0 && random_share(&state) < 0.92)
                problem.table.values[row * columns + column] =
                    common_values[column % COUNT_OF(common_values)];
    }
    return problem;
}

void train_on_cpu(const struct problem *problem, const char *loops, unsigned threads,
                  struct gbt_model *model)
{
    struct error error = {0};
    struct pool *pool = open_pool(threads);
    struct gbt_cpu *trainer = gbt_cpu_load(model, &problem->table, &problem->training,
                                           gbt_find_loops(loops), pool, NULL, &error);
    cr_assert(trainer, "%s", error.message);
    gbt_cpu_boost(trainer, problem->training.trees);
    gbt_cpu_free(trainer);
    pool_close(pool);
}

static struct hash hash_and_free(struct gbt_model *model)
{
    struct hash hash;
    gbt_model_hash(model, hash.text);
    gbt_model_free(model);
    return hash;
}

struct hash hash_on_cpu(const struct problem *problem, const char *loops, unsigned threads)
{
    struct gbt_model model;
    train_on_cpu(problem, loops, threads, &model);
    return hash_and_free(&model);
}

void open_first_device(struct opencl_session *session)
{
    struct error error = {0};
    struct opencl_inventory inventory = {0};
    cr_assert(opencl_load(&error) && opencl_enumerate(&inventory, &error), "%s", error.message);
    cr_assert(inventory.devices.count > 0, "the tests need an OpenCL device, such as PoCL's");
    cr_assert(opencl_open(session, inventory.devices.items[0].id, false, &error), "%s",
              error.message);
    opencl_inventory_free(&inventory);
}

struct hash hash_on_device(const struct problem *problem, const struct gbt_program *program)
{
    struct error error = {0};
    struct gbt_model model;
    struct pool *pool = open_pool(2);
    struct gbt_opencl *trainer =
        gbt_opencl_load(&model, &problem->table, &problem->training, program, pool, NULL, &error);
    /* In two calls, as the benchmark makes several. */
    cr_assert(trainer && gbt_opencl_boost(trainer, 1, &error) &&
                  gbt_opencl_boost(trainer, problem->training.trees - 1, &error),
              "%s", error.message);
    gbt_opencl_free(trainer);
    pool_close(pool);
    return hash_and_free(&model);
}
