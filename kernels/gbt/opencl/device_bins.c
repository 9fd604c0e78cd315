/* Bins a table on a card. Its values go up as they are, and the card cuts the columns' samples. The
 * host turns those cuts into edges, and the card bins the rows by them. */
#include "base/os/clock.h"
#include "kernels/gbt/cpu/binner.h"
#include "kernels/gbt/opencl/samples.h"

enum {
    /* A fast host bins rows as quickly as the bus takes their values, so what the card saves is the
     * sorting. That is little beside a table with more rows than this. */
    MOST_ROWS = 64 * GBT_SAMPLE_ROWS,
    MOST_COLUMNS = MOST_STAGING_BYTES / sizeof(struct gbt_cuts),
};

/* The values take four times the room of their bins, so they must leave most of the memory free. */
static bool has_room_for_values(const struct gbt_opencl *trainer, const struct table *table)
{
    const struct opencl_limits *limits = &trainer->session->limits;
    size_t bytes = table->rows * table->columns * sizeof *table->values;
    double others =
        gbt_opencl_needs(table->rows, table->columns, &trainer->model->training).device_bytes;
    return bytes <= limits->allocation_bytes &&
           (double)bytes + others <= (double)limits->global_bytes / 4;
}

bool gbt_opencl_should_bin(const struct gbt_opencl *trainer, const struct table *table)
{
    return trainer->program->bins_on_device && trainer->shards.count == 1 &&
           table->rows >= GBT_SAMPLE_ROWS && table->rows <= MOST_ROWS &&
           table->columns <= MOST_COLUMNS && has_room_for_values(trainer, table);
}

static bool cut_batch(const struct gbt_device_table *self, struct gbt_columns batch,
                      struct error *error)
{
    bool ok = gbt_take_samples(self, batch, error);
    for (size_t i = 0; ok && i < GBT_SORT_STEPS; i++)
        ok = gbt_sort_samples(self, batch, gbt_sort_steps[i], error);
    return ok && gbt_cut_samples(self, batch, error);
}

static bool find_edges(const struct gbt_device_table *self, struct pool *pool, struct error *error)
{
    const struct table *table = self->table;
    struct gbt_columns batch = gbt_next_columns(table, (struct gbt_columns){0});
    for (; batch.count > 0; batch = gbt_next_columns(table, batch))
        if (!cut_batch(self, batch, error))
            return false;
    struct gbt_model *model = self->trainer->model;
    struct gbt_cuts *cuts = (void *)self->trainer->program->staged;
    if (!opencl_read(self->trainer->session, self->cuts, 0, table->columns * sizeof *cuts, cuts,
                     error))
        return false;
    /* A faulty driver must get no further than a wrong model, which the audit can explain. */
    for (size_t column = 0; column < table->columns; column++)
        cuts[column].count = MIN_OF(cuts[column].count, model->training.bins - 1);
    return gbt_edges_from_cuts(table, model->training.bins, cuts, model->edges, pool, error);
}

/* The search trees are smaller than the cuts, and take their place on both sides of the bus. */
static bool bin_rows(const struct gbt_device_table *self, struct error *error)
{
    struct gbt_opencl *trainer = self->trainer;
    const struct gbt_program *program = trainer->program;
    size_t columns = self->table->columns;
    struct gbt_search_tree *trees = (void *)program->staged;
    for (size_t column = 0; column < columns; column++)
        gbt_build_search_tree(&trees[column], &trainer->model->edges[column]);
    if (!opencl_write(trainer->session, self->cuts, 0, columns * sizeof *trees, trees, error))
        return false;
    cl_kernel kernel =
        opencl_kernel(program->program, "bin_rows",
                      OPENCL_ARGUMENTS(OPENCL_UINT(self->table->rows), OPENCL_UINT(columns),
                                       OPENCL_BUFFER(self->values), OPENCL_BUFFER(self->cuts),
                                       OPENCL_BUFFER(trainer->shards.items[0].buffers[BY_ROW])),
                      error);
    size_t resident = gbt_opencl_resident_items(trainer->session) / program->count_group;
    size_t column_groups = MAX_OF(CEIL_DIV(columns, GBT_GROUP_COLUMNS), 1);
    size_t groups = MAX_OF(resident / column_groups, 1) * column_groups;
    return gbt_opencl_run_groups(trainer, kernel, groups, program->count_group, error);
}

static void scale_targets(void *context, size_t first, size_t count, float *to)
{
    const struct gbt_device_table *self = context;
    struct table rows = table_rows(self->table, first, count);
    gbt_model_scale_targets(self->trainer->model, &rows, to);
}

bool gbt_opencl_bin_on_device(struct gbt_opencl *trainer, const struct table *table,
                              struct pool *pool, double *binning_s, struct error *error)
{
    struct gbt_device_table self;
    struct gbt_floats targets = {.buffer = trainer->shards.items[0].buffers[TARGETS],
                                 .count = table->rows,
                                 .fill = scale_targets,
                                 .context = &self};
    bool ok = gbt_device_table_open(&self, trainer, table, pool, error) &&
              gbt_opencl_send(trainer, &targets, pool, error);
    double start = clock_seconds();
    ok = ok && find_edges(&self, pool, error) && bin_rows(&self, error) &&
         opencl_finish(trainer->session, error);
    *binning_s += clock_seconds() - start;
    gbt_device_table_close(&self);
    return ok;
}
