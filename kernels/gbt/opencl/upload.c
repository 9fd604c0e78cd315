/* A table that is binned on the host goes to the device in parts, through the two halves of the
 * program's pinned memory. While this thread sends one half, the pool bins the next part into the
 * other. */
#include "base/os/clock.h"
#include "kernels/gbt/cpu/binner.h"
#include "kernels/gbt/opencl/state.h"

enum { PAGE_BYTES = 4096 };

/* Some rows of a shard, in one half of the pinned memory. */
struct part {
    size_t first_row, rows;
    uint8_t *by_row; /* [group][row][GBT_GROUP_COLUMNS] */
    float *targets;
};

struct upload {
    struct gbt_opencl *trainer;
    struct pool *pool;
    struct gbt_bins bins; /* of the part that is being binned */
    float *targets;       /* the same */
    struct gbt_binner binner;
    size_t half_bytes;
    double sending_s;
};

static void prepare_rows(void *context, size_t task, unsigned thread)
{
    struct upload *self = context;
    size_t first_row = task * self->binner.task_rows;
    struct table rows = table_rows(&self->binner.part, first_row, self->binner.task_rows);
    gbt_bin_task(&self->binner, task, thread);
    gbt_model_scale_targets(self->trainer->model, &rows, self->targets + first_row);
}

static bool send_part(struct upload *self, const struct shard *shard, struct part part,
                      struct error *error)
{
    struct opencl_session *session = self->trainer->session;
    size_t group_bytes = part.rows * GBT_GROUP_COLUMNS;
    double start = clock_seconds();
    bool ok = opencl_write(session, shard->buffers[TARGETS], part.first_row * sizeof(float),
                           part.rows * sizeof(float), part.targets, error);
    for (size_t group = 0; ok && group < self->bins.groups; group++)
        ok = opencl_write(session, shard->buffers[BY_ROW],
                          (group * shard->rows.rows + part.first_row) * GBT_GROUP_COLUMNS,
                          group_bytes, part.by_row + group * group_bytes, error);
    self->sending_s += clock_seconds() - start;
    return ok;
}

static struct part place_part(const struct upload *self, size_t rows, size_t number, size_t parts)
{
    struct part part = {.first_row = rows * number / parts};
    part.rows = rows * (number + 1) / parts - part.first_row;
    part.by_row = self->trainer->program->staged + number % 2 * self->half_bytes;
    part.targets = (void *)(part.by_row + part.rows * self->bins.groups * GBT_GROUP_COLUMNS);
    return part;
}

static bool send_shard(struct upload *self, const struct shard *shard, struct table table,
                       struct error *error)
{
    size_t row_bytes = self->bins.groups * GBT_GROUP_COLUMNS + sizeof(float);
    if (row_bytes > self->half_bytes)
        return FAIL(error, ERROR_UNAVAILABLE, "the device's buffers are too small for two rows");
    size_t parts = CEIL_DIV(table.rows, self->half_bytes / row_bytes);
    struct part ready = {0};
    bool ok = true;
    for (size_t number = 0; ok && number < parts; number++) {
        struct part next = place_part(self, table.rows, number, parts);
        struct table rows = table_rows(&table, next.first_row, next.rows);
        self->bins.rows = next.rows;
        self->bins.by_row = next.by_row;
        self->targets = next.targets;
        pool_start(self->pool, gbt_binner_take(&self->binner, rows, &self->bins), prepare_rows,
                   self);
        ok = number == 0 || send_part(self, shard, ready, error);
        pool_finish(self->pool);
        ready = next;
    }
    self->bins.by_row = NULL;
    return ok && send_part(self, shard, ready, error);
}

bool gbt_opencl_bin_on_host(struct gbt_opencl *trainer, const struct table *table,
                            struct pool *pool, double *binning_s, struct error *error)
{
    const struct gbt_key_loops *loops = gbt_find_loops("")->keys;
    const struct gbt_edges *edges = trainer->model->edges;
    struct upload self = {.trainer = trainer,
                          .pool = pool,
                          .half_bytes =
                              trainer->program->staging_bytes / 2 / PAGE_BYTES * PAGE_BYTES};
    double start = clock_seconds();
    bool ok = gbt_model_start(trainer->model, table, loops, pool, error) &&
              gbt_bins_lay_out(&self.bins, table, edges, GBT_FOR_DEVICE, error) &&
              gbt_binner_open(&self.binner, edges, table->columns, loops, error);
    LIST_EACH (shard, &trainer->shards)
        ok = ok && send_shard(&self, shard,
                              table_rows(table, shard->rows.first_row, shard->rows.rows), error);
    gbt_binner_close(&self.binner);
    gbt_bins_free(&self.bins);
    *binning_s += clock_seconds() - start - self.sending_s;
    return ok;
}
