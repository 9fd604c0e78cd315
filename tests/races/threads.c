/* Work for ThreadSanitizer, under which Criterion cannot start. .ci/races builds and runs it. */
#include "base/list.h"
#include "base/os/clock.h"
#include "kernels/gbt/cpu/trainer.h"
#include "kernels/gbt/generate.h"

#include <stdio.h>
#include <stdlib.h>

enum { MOST_TASKS = 40 };

static void require(bool holds, const char *otherwise)
{
    if (holds)
        return;
    fprintf(stderr, "%s\n", otherwise);
    exit(1);
}

static void count_task(void *context, size_t task, unsigned thread)
{
    (void)thread;
    unsigned *runs = context;
    runs[task]++;
}

/* The counts are not atomic, so a run that ends before its tasks is a race. The pauses let the
 * helpers fall asleep. */
static void run_tasks(struct pool *pool, size_t rounds)
{
    for (size_t round = 0; round < rounds; round++) {
        unsigned runs[MOST_TASKS] = {0};
        size_t count = round * 7 % MOST_TASKS;
        pool_run(pool, count, count_task, runs);
        for (size_t task = 0; task < MOST_TASKS; task++)
            require(runs[task] == (task < count), "A task did not run exactly once.");
        if (round % 100 == 50)
            clock_pause(0.002);
    }
}

static void train(struct pool *pool, struct case_spec spec)
{
    struct error error = {0};
    struct table table;
    struct gbt_model model;
    require(table_allocate(&table, spec.rows, spec.columns, &error), error.message);
    generate_table(&table, 0, &spec, pool);
    struct gbt_cpu *trainer =
        gbt_cpu_load(&model, &table, &spec.training, gbt_find_loops(""), pool, NULL, &error);
    require(trainer != NULL, error.message);
    gbt_cpu_boost(trainer, spec.training.trees);
    gbt_cpu_free(trainer);
    gbt_model_free(&model);
    table_free(&table);
}

static void train_each_kind(struct pool *pool)
{
    struct case_spec spec = {
        .rows = 40000,
        .columns = 20,
        .training = {.objective = OBJECTIVE_BINARY, .trees = 2, .depth = 5, .bins = 63, .rate = 1}};
    train(pool, spec);
    spec.zeros = 0.9;
    spec.training.objective = OBJECTIVE_MULTICLASS;
    spec.training.classes = 3;
    train(pool, spec);
}

int main(void)
{
    static const unsigned thread_counts[] = {2, 3, 9};
    for (enum pool_mode mode = POOL_PINNED; mode <= POOL_IN_STEP; mode++)
        for (size_t i = 0; i < COUNT_OF(thread_counts); i++) {
            struct error error = {0};
            struct pool *pool = pool_open(thread_counts[i], mode, &error);
            require(pool != NULL, error.message);
            run_tasks(pool, mode == POOL_IN_STEP ? 200 : 10000);
            if (mode == POOL_PINNED)
                train_each_kind(pool);
            pool_close(pool);
        }
    puts("ThreadSanitizer finds no race in the pool or the trainer.");
    return 0;
}
