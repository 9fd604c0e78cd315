/* Sends rows of values down a model's trees. */
#include "kernels/gbt/model.h"

#include "base/list.h"

#include <math.h>

enum { MOST_TASK_ROWS = 256, LEAST_TASK_ROWS = 16 };

static inline bool goes_right(const struct gbt_model *model, unsigned split, const float *values)
{
    unsigned column = gbt_split_column(split);
    if (column >= model->columns) /* a leaf, or a bad split from a faulty device */
        return false;
    if (isnan(values[column]))
        return gbt_split_missing_right(split);
    /* The side is unpredictable, so `|` stands in for a branch. */
    unsigned bin = gbt_split_bin(split);
    return (bin == 0) | (values[column] > model->edges[column].upper[bin]);
}

/* The rows descend level by level together, because each step of one waits for the step before. */
static inline void find_paths(const struct gbt_model *model, size_t tree, const float *values,
                              size_t rows, size_t *restrict paths)
{
    const unsigned *splits = model->splits + tree * model->paths;
    memset(paths, 0, rows * sizeof *paths);
    for (size_t level_start = 1; level_start < model->paths; level_start *= 2)
        for (size_t i = 0; i < rows; i++)
            paths[i] += level_start * goes_right(model, splits[level_start + paths[i]],
                                                 values + i * model->columns);
}

size_t gbt_model_path(const struct gbt_model *model, size_t tree, const float *values)
{
    size_t path = 0;
    find_paths(model, tree, values, 1, &path);
    return path;
}

struct prediction {
    const struct gbt_model *model;
    const struct table *table;
    size_t task_rows;
    double *outputs;
};

static void predict_rows(void *context, size_t task, unsigned thread)
{
    (void)thread;
    const struct prediction *job = context;
    const struct gbt_model *model = job->model;
    struct table table = table_rows(job->table, task * job->task_rows, job->task_rows);
    double *outputs = job->outputs + task * job->task_rows * model->outputs;
    for (size_t output = 0; output < model->outputs; output++) {
        float scores[MOST_TASK_ROWS] = {0};
        size_t paths[MOST_TASK_ROWS];
        for (size_t tree = output; tree < model->grown; tree += model->outputs) {
            find_paths(model, tree, table.values, table.rows, paths);
            for (size_t i = 0; i < table.rows; i++)
                scores[i] += model->leaves[tree * model->paths + paths[i]];
        }
        for (size_t i = 0; i < table.rows; i++)
            outputs[i * model->outputs + output] = model->offset + model->unit * (double)scores[i];
    }
}

/* A large model is given few rows at a time, and all threads must still get some. */
void gbt_model_predict(const struct gbt_model *model, const struct table *table, double *outputs,
                       struct pool *pool)
{
    size_t share = CEIL_DIV(table->rows, pool_threads(pool));
    struct prediction job = {.model = model,
                             .table = table,
                             .task_rows = MIN_OF(MAX_OF(share, LEAST_TASK_ROWS), MOST_TASK_ROWS)};
    job.outputs = outputs;
    pool_run(pool, CEIL_DIV(table->rows, job.task_rows), predict_rows, &job);
}
