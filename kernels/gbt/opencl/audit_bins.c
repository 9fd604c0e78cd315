/* The part of an audit that comes before the first tree. */
#include "base/os/pages.h"
#include "base/text.h"
#include "kernels/gbt/opencl/audit_state.h"

static bool compare_cuts(struct audit_state *self, cl_mem buffer, size_t column,
                         const unsigned *sorted)
{
    struct gbt_cuts cuts;
    gbt_cut_sample(sorted, GBT_SAMPLE_ROWS, self->trainer->model->training.bins, &cuts);
    size_t word = sizeof(cl_uint);
    size_t first = column * sizeof cuts / word;
    size_t words_before_below = offsetof(struct gbt_cuts, below) / word;
    size_t first_above = first + offsetof(struct gbt_cuts, above) / word;
    return audit_compare(self, buffer, first, words_before_below + cuts.count, word, &cuts,
                         "cuts") &&
           (cuts.count == 0 ||
            audit_compare(self, buffer, first_above, cuts.count, word, cuts.above, "cuts"));
}

static bool check_columns_cut(struct audit_state *self, const struct gbt_device_table *on_device,
                              struct gbt_columns batch, unsigned *keys)
{
    size_t count = batch.count * GBT_SAMPLE_ROWS;
    self->kernel = "take_samples";
    twin_take_samples(on_device->table, batch, keys);
    bool ok = gbt_take_samples(on_device, batch, self->error) &&
              audit_compare(self, on_device->samples, 0, count, sizeof *keys, keys, "samples");
    for (size_t i = 0; ok && i < GBT_SORT_STEPS; i++) {
        self->kernel = gbt_sort_kernel(gbt_sort_steps[i]);
        twin_sort_samples(gbt_sort_steps[i], keys, count);
        ok = gbt_sort_samples(on_device, batch, gbt_sort_steps[i], self->error) &&
             audit_compare(self, on_device->samples, 0, count, sizeof *keys, keys, "samples");
    }
    self->kernel = "cut_samples";
    ok = ok && gbt_cut_samples(on_device, batch, self->error);
    for (size_t i = 0; ok && i < batch.count; i++)
        ok = compare_cuts(self, on_device->cuts, batch.first + i, keys + i * GBT_SAMPLE_ROWS);
    return ok;
}

/* The trainer has kept neither the values nor the samples, so they are sent and cut again. */
static bool check_samples(struct audit_state *self, const struct table *table, struct pool *pool)
{
    struct gbt_device_table on_device = {0};
    struct gbt_columns batch = gbt_next_columns(table, (struct gbt_columns){0});
    unsigned *keys = pages_allocate(batch.count * GBT_SAMPLE_ROWS, sizeof *keys, self->error);
    bool ok = keys && gbt_device_table_open(&on_device, self->trainer, table, pool, self->error);
    for (; ok && batch.count > 0; batch = gbt_next_columns(table, batch))
        ok = check_columns_cut(self, &on_device, batch, keys);
    gbt_device_table_close(&on_device);
    pages_free(keys);
    return ok;
}

static bool are_same_edges(const struct gbt_edges *a, const struct gbt_edges *b)
{
    for (unsigned bin = 0; bin < GBT_BIN_SLOTS; bin++)
        if (gbt_bits_of_float(a->upper[bin]) != gbt_bits_of_float(b->upper[bin]))
            return false;
    return a->bins == b->bins;
}

/* The twins use the model's edges, so those are held against the host's own. */
static bool check_edges(struct audit_state *self, const struct table *table, struct pool *pool)
{
    const struct gbt_model *model = self->trainer->model;
    struct gbt_model on_host;
    bool ok = gbt_model_allocate(&on_host, table, &model->training, self->error) &&
              gbt_model_start(&on_host, table, &gbt_portable_key_loops, pool, self->error);
    size_t column = 0;
    while (ok && column < table->columns &&
           are_same_edges(&model->edges[column], &on_host.edges[column]))
        column++;
    gbt_model_free(&on_host);
    if (!ok || column == table->columns)
        return ok;
    if (!check_samples(self, table, pool))
        return false;
    return audit_mismatch(
        self, text_format("the cuts of column %zu were wrong, but right when they were made again; "
                          "an earlier kernel may be to blame",
                          column));
}

static bool check_bins(struct audit_state *self)
{
    self->kernel = "bin_rows";
    return audit_layers(self, (struct layers){.name = "rows' bins, four to a word,",
                                              .buffer = BY_ROW,
                                              .expected = self->twin.bins.by_row,
                                              .count = self->twin.bins.groups,
                                              .row_bytes = GBT_GROUP_COLUMNS});
}

static bool check_columns(struct audit_state *self)
{
    self->kernel = "copy_to_columns";
    return audit_layers(self, (struct layers){.name = "column copy",
                                              .buffer = BY_COLUMN,
                                              .expected = self->twin.bins.by_column,
                                              .count = self->twin.bins.columns,
                                              .row_bytes = 1});
}

bool audit_bins(struct audit_state *self, const struct table *table, struct pool *pool)
{
    if (self->trainer->was_binned_on_device &&
        !(check_edges(self, table, pool) && check_bins(self)))
        return false;
    return check_columns(self);
}
