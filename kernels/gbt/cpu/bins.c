#include "kernels/gbt/cpu/bins.h"

#include "base/list.h"
#include "base/os/pages.h"
#include "kernels/gbt/cpu/binner.h"

#include <stdlib.h>

enum { VECTOR_BINS = 16 };

/* A column is sparse if one value fills this share of it. With less, its other cells would take
 * more memory than a byte for every row does. */
static const float SPARSE_SHARE = 0.75F;

size_t gbt_row_bytes(size_t columns)
{
    if (columns <= GBT_GROUP_COLUMNS / 2)
        return GBT_GROUP_COLUMNS / 2;
    size_t usual = ROUND_UP(columns, GBT_GROUP_COLUMNS);
    bool wastes_little = ROUND_UP(columns, GBT_WIDEST_GROUP) <= usual + usual / 8;
    return wastes_little ? GBT_WIDEST_GROUP : GBT_GROUP_COLUMNS;
}

unsigned gbt_slots_for(unsigned bins)
{
    return ROUND_UP(bins + 1, VECTOR_BINS);
}

unsigned gbt_most_slots(const struct gbt_edges *edges, size_t columns)
{
    unsigned bins = 0;
    for (size_t column = 0; column < columns; column++)
        bins = MAX_OF(bins, edges[column].bins);
    return gbt_slots_for(bins);
}

static size_t dense_row_bytes(size_t columns)
{
    return ROUND_UP(columns, gbt_row_bytes(columns));
}

/* Returns 0 if keeping them apart would not pay, or would take more memory. */
static size_t count_sparse_columns(const struct gbt_edges *edges, size_t columns)
{
    const float cell_bytes = 3;
    const float group_bytes = 2;
    size_t sparse = 0;
    float row_bytes = 0;
    for (size_t column = 0; column < columns; column++) {
        if (edges[column].common_share < SPARSE_SHARE)
            continue;
        sparse++;
        row_bytes +=
            (1 - edges[column].common_share) * cell_bytes + group_bytes / GBT_FEWEST_SPARSE_COLUMNS;
    }
    bool saves_memory =
        row_bytes <= (float)(dense_row_bytes(columns) - dense_row_bytes(columns - sparse));
    return sparse >= GBT_FEWEST_SPARSE_COLUMNS && saves_memory ? sparse : 0;
}

static void place_columns(struct gbt_bins *bins, const struct gbt_edges *edges,
                          enum gbt_layout layout)
{
    size_t sparse = layout == GBT_FOR_CPU ? count_sparse_columns(edges, bins->columns) : 0;
    bins->dense_columns = bins->columns - sparse;
    unsigned *next_dense = bins->numbers;
    unsigned *next_sparse = bins->numbers + bins->dense_columns;
    for (unsigned column = 0; column < bins->columns; column++) {
        if (sparse > 0 && edges[column].common_share >= SPARSE_SHARE)
            *next_sparse++ = column;
        else
            *next_dense++ = column;
    }
    bins->row_bytes =
        layout == GBT_FOR_CPU ? gbt_row_bytes(bins->dense_columns) : GBT_GROUP_COLUMNS;
    bins->groups = CEIL_DIV(bins->dense_columns, bins->row_bytes);
}

bool gbt_bins_lay_out(struct gbt_bins *bins, const struct table *table,
                      const struct gbt_edges *edges, enum gbt_layout layout, struct error *error)
{
    *bins = (struct gbt_bins){.rows = table->rows,
                              .columns = table->columns,
                              .slots = gbt_most_slots(edges, table->columns),
                              .numbers = allocate(table->columns, sizeof *bins->numbers, error)};
    if (bins->numbers)
        place_columns(bins, edges, layout);
    return bins->numbers != NULL;
}

bool gbt_bins_make(struct gbt_bins *bins, const struct table *table, const struct gbt_edges *edges,
                   enum gbt_layout layout, const struct gbt_loops *loops, struct pool *pool,
                   struct error *error)
{
    if (!gbt_bins_lay_out(bins, table, edges, layout, error))
        return false;
    bins->by_row = pages_allocate(bins->groups * bins->rows, bins->row_bytes, error);
    bins->by_column = pages_allocate(bins->columns, bins->rows, error);
    struct gbt_binner binner;
    if (!bins->by_row || !bins->by_column ||
        !gbt_binner_open(&binner, edges, table->columns, loops->keys, error))
        return false;
    pool_run(pool, gbt_binner_take(&binner, *table, bins), gbt_bin_task, &binner);
    gbt_binner_close(&binner);
    return true;
}

void gbt_bins_free(struct gbt_bins *bins)
{
    pages_free(bins->by_row);
    pages_free(bins->by_column);
    free(bins->numbers);
    bins->numbers = NULL;
    bins->by_row = NULL;
    bins->by_column = NULL;
}
