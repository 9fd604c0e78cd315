#include "kernels/gbt/table.h"

#include "base/list.h"
#include "base/os/pages.h"

bool table_allocate(struct table *table, size_t rows, size_t columns, struct error *error)
{
    *table = (struct table){
        .rows = rows,
        .columns = columns,
        .values = pages_allocate(rows * columns, sizeof(float), error),
        .targets = pages_allocate(rows, sizeof(float), error),
    };
    return table->values && table->targets;
}

void table_free(struct table *table)
{
    pages_free(table->values);
    pages_free(table->targets);
    *table = (struct table){0};
}

struct table table_rows(const struct table *table, size_t first, size_t count)
{
    return (struct table){.rows = MIN_OF(count, table->rows - first),
                          .columns = table->columns,
                          .values = table->values + first * table->columns,
                          .targets = table->targets + first};
}

double table_mean_target(const struct table *table)
{
    double sum = 0;
    for (size_t row = 0; row < table->rows; row++)
        sum += (double)table->targets[row];
    return sum / (double)table->rows;
}

void dataset_free(struct dataset *dataset)
{
    table_free(&dataset->training);
    table_free(&dataset->held_out);
}
