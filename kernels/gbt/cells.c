#include "kernels/gbt/cells.h"

#include "base/list.h"

enum { SAMPLED_ROWS = 32768, SAMPLED_TREES = 100 };

/* The last level's children are leaves, and need no histogram. */
static size_t rows_counted(const struct gbt_model *model, size_t tree, const struct table *table,
                           size_t sampled)
{
    unsigned rows_at[1 << MAX_DEPTH] = {0};
    for (size_t i = 0; i < sampled; i++) {
        const float *values = table->values + i * table->rows / sampled * table->columns;
        rows_at[gbt_model_path(model, tree, values)]++;
    }
    size_t counted = sampled;
    for (size_t nodes = model->paths / 2; nodes >= 1; nodes /= 2)
        for (size_t path = 0; path < nodes; path++) {
            if (2 * nodes < model->paths)
                counted += MIN_OF(rows_at[path], rows_at[path + nodes]);
            rows_at[path] += rows_at[path + nodes];
        }
    return counted;
}

double gbt_estimate_histogram_cells(const struct gbt_model *model, const struct table *table)
{
    size_t rows = MIN_OF(table->rows, SAMPLED_ROWS);
    size_t trees = MIN_OF(model->grown, SAMPLED_TREES);
    double passes = 0;
    for (size_t i = 0; i < trees; i++)
        passes += (double)rows_counted(model, i * model->grown / trees, table, rows) /
                  (double)(rows * trees);
    return passes * model->grown * (double)table->rows * (double)table->columns;
}
