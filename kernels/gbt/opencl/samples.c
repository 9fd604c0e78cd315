#include "kernels/gbt/opencl/samples.h"

_Static_assert(GBT_SAMPLE_ROWS == 4 * SORT_TILE, "the steps sort four tiles");

const struct gbt_sort_step gbt_sort_steps[GBT_SORT_STEPS] = {
    {.length = 2, .longest = SORT_TILE},
    {.length = 2 * SORT_TILE, .distance = SORT_TILE},
    {.length = 2 * SORT_TILE, .longest = 2 * SORT_TILE},
    {.length = 4 * SORT_TILE, .distance = 2 * SORT_TILE},
    {.length = 4 * SORT_TILE, .distance = SORT_TILE},
    {.length = 4 * SORT_TILE, .longest = 4 * SORT_TILE},
};

static void copy_values(void *context, size_t first, size_t count, float *to)
{
    const struct gbt_device_table *self = context;
    memcpy(to, self->table->values + first, count * sizeof *to);
}

static void set_rules(void *context)
{
    const struct gbt_device_table *self = context;
    gbt_model_set_rules(self->trainer->model, self->table);
}

bool gbt_device_table_open(struct gbt_device_table *self, struct gbt_opencl *trainer,
                           const struct table *table, struct pool *pool, struct error *error)
{
    struct opencl_session *session = trainer->session;
    size_t cells = table->rows * table->columns;
    size_t keys = MIN_OF(table->columns, GBT_BATCH_COLUMNS) * GBT_SAMPLE_ROWS;
    *self = (struct gbt_device_table){
        .trainer = trainer,
        .table = table,
        .values = opencl_buffer(session, cells * sizeof(cl_float), error),
        .samples = opencl_buffer(session, keys * sizeof(cl_uint), error),
        .cuts = opencl_buffer(session, table->columns * sizeof(struct gbt_cuts), error),
    };
    struct gbt_floats values = {.buffer = self->values,
                                .count = cells,
                                .fill = copy_values,
                                .meanwhile = set_rules,
                                .context = self};
    return self->values && self->samples && self->cuts &&
           gbt_opencl_send(trainer, &values, pool, error);
}

void gbt_device_table_close(struct gbt_device_table *self)
{
    opencl_release_buffer(self->values);
    opencl_release_buffer(self->samples);
    opencl_release_buffer(self->cuts);
}

struct gbt_columns gbt_next_columns(const struct table *table, struct gbt_columns batch)
{
    size_t first = batch.first + batch.count;
    return (struct gbt_columns){.first = first,
                                .count = MIN_OF(table->columns - first, GBT_BATCH_COLUMNS)};
}

bool gbt_take_samples(const struct gbt_device_table *self, struct gbt_columns batch,
                      struct error *error)
{
    const struct gbt_program *program = self->trainer->program;
    cl_kernel kernel = opencl_kernel(
        program->program, "take_samples",
        OPENCL_ARGUMENTS(OPENCL_UINT(self->table->rows), OPENCL_UINT(self->table->columns),
                         OPENCL_UINT(batch.first), OPENCL_UINT(batch.count),
                         OPENCL_BUFFER(self->values), OPENCL_BUFFER(self->samples)),
        error);
    size_t groups = batch.count * GBT_SAMPLE_ROWS / program->count_group;
    return gbt_opencl_run_groups(self->trainer, kernel, groups, program->count_group, error);
}

const char *gbt_sort_kernel(struct gbt_sort_step step)
{
    return step.distance ? "merge_tiles" : "sort_tiles";
}

bool gbt_sort_samples(const struct gbt_device_table *self, struct gbt_columns batch,
                      struct gbt_sort_step step, struct error *error)
{
    const struct gbt_program *program = self->trainer->program;
    cl_kernel kernel =
        opencl_kernel(program->program, gbt_sort_kernel(step),
                      OPENCL_ARGUMENTS(OPENCL_VALUE(step.length),
                                       OPENCL_UINT(step.distance ? step.distance : step.longest),
                                       OPENCL_BUFFER(self->samples)),
                      error);
    size_t keys_per_group = step.distance ? 2 * program->count_group : SORT_TILE;
    size_t groups = batch.count * GBT_SAMPLE_ROWS / keys_per_group;
    return gbt_opencl_run_groups(self->trainer, kernel, groups, program->count_group, error);
}

bool gbt_cut_samples(const struct gbt_device_table *self, struct gbt_columns batch,
                     struct error *error)
{
    struct gbt_opencl *trainer = self->trainer;
    cl_kernel kernel = opencl_kernel(
        trainer->program->program, "cut_samples",
        OPENCL_ARGUMENTS(OPENCL_UINT(batch.first), OPENCL_UINT(trainer->model->training.bins),
                         OPENCL_BUFFER(self->samples), OPENCL_BUFFER(self->cuts)),
        error);
    return gbt_opencl_run_groups(trainer, kernel, batch.count, 1, error);
}
