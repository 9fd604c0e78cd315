#include "kernels/gbt/generate.h"

#include "base/list.h"
#include "kernels/gbt/formula.h"

enum { TASK_ROWS = 1024 };

struct generation {
    struct table *table;
    size_t first_row;
    struct formula formula;
};

static void generate_rows(void *context, size_t task, unsigned thread)
{
    (void)thread;
    const struct generation *job = context;
    struct table *table = job->table;
    size_t end = MIN_OF((task + 1) * TASK_ROWS, table->rows);
    for (size_t row = task * TASK_ROWS; row < end; row++)
        table->targets[row] = formula_row(&job->formula, table->values + row * table->columns,
                                          table->columns, job->first_row + row);
}

void generate_table(struct table *table, size_t first_row, const struct case_spec *spec,
                    struct pool *pool)
{
    struct generation job = {.table = table,
                             .first_row = first_row,
                             .formula = {.seed = spec->training.seed,
                                         .is_binary = spec->training.objective == OBJECTIVE_BINARY,
                                         .classes = spec->training.classes,
                                         .zeros = spec->zeros,
                                         .missing = spec->missing}};
    pool_run(pool, CEIL_DIV(table->rows, TASK_ROWS), generate_rows, &job);
}

size_t generate_held_out_rows(size_t training_rows)
{
    enum { LEAST = 1000, MOST = 50000 };
    return MIN_OF(MAX_OF(training_rows / 4, LEAST), MOST);
}
