#include "bench/data/generate.h"

#include "base/list.h"
#include "bench/data/formula.h"

enum { TASK_ROWS = 1024 };

struct generation {
    struct table *table;
    size_t first_row;
    enum objective objective;
    unsigned seed;
};

static void generate_rows(void *context, size_t task, unsigned thread)
{
    (void)thread;
    const struct generation *job = context;
    struct table *table = job->table;
    size_t end = MIN_OF((task + 1) * TASK_ROWS, table->rows);
    for (size_t row = task * TASK_ROWS; row < end; row++)
        table->targets[row] =
            formula_row(table->values + row * table->columns, table->columns, job->first_row + row,
                        job->seed, job->objective == OBJECTIVE_BINARY);
}

void generate_table(struct table *table, size_t first_row, enum objective objective, unsigned seed,
                    struct pool *pool)
{
    struct generation job = {table, first_row, objective, seed};
    pool_run(pool, CEIL_DIV(table->rows, TASK_ROWS), generate_rows, &job);
}
