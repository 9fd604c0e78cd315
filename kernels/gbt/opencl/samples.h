/* A card takes its columns' samples from the table's values, sorts them and cuts them. The steps
 * are named here one by one, so that the audit can look between them. */
#pragma once

#include "kernels/gbt/opencl/state.h"

/* A table's values, while they are on the device to be binned. */
struct gbt_device_table {
    struct gbt_opencl *trainer;
    const struct table *table;
    cl_mem values;
    cl_mem samples; /* [column of a batch][GBT_SAMPLE_ROWS] */
    cl_mem cuts;    /* [column] */
};

/* Sends the values, and sets the model's rules meanwhile. Close it in any case. */
bool gbt_device_table_open(struct gbt_device_table *self, struct gbt_opencl *trainer,
                           const struct table *table, struct pool *pool, struct error *error);
void gbt_device_table_close(struct gbt_device_table *self);

/* Columns go in batches, which keeps each launch short and the samples small. */
enum { GBT_BATCH_COLUMNS = 128 };

struct gbt_columns {
    size_t first, count;
};

/* The batch after this one, which has no columns at the end. Begin with an empty one. */
struct gbt_columns gbt_next_columns(const struct table *table, struct gbt_columns batch);

/* One launch of a bitonic sort. It works on runs of `length` keys. */
struct gbt_sort_step {
    cl_uint length;
    cl_uint longest;  /* of the runs that it goes on to within tiles, or 0 */
    cl_uint distance; /* of the pairs that it orders across tiles, or 0 */
};

enum { GBT_SORT_STEPS = 6 };
extern const struct gbt_sort_step gbt_sort_steps[GBT_SORT_STEPS];

const char *gbt_sort_kernel(struct gbt_sort_step step);

/* These queue one launch each. */
bool gbt_take_samples(const struct gbt_device_table *self, struct gbt_columns batch,
                      struct error *error);
bool gbt_sort_samples(const struct gbt_device_table *self, struct gbt_columns batch,
                      struct gbt_sort_step step, struct error *error);
bool gbt_cut_samples(const struct gbt_device_table *self, struct gbt_columns batch,
                     struct error *error);
