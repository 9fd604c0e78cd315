#include "kernels/gbt/cpu/bins.h"

#include "base/list.h"
#include "base/os/pages.h"

#include <stdlib.h>

enum {
    MOST_TASK_ROWS = 2048,
    TASK_CELLS = 1 << 16,
    SEARCH_STEPS = 8,
    VECTOR_BINS = 16,
    LINE_FLOATS = 16
};

/* A column is sparse if one value fills this share of it. With less, its other cells would take
 * more memory than a byte for every row does. */
static const float SPARSE_SHARE = 0.75F;

size_t gbt_row_bytes(size_t columns)
{
    return columns <= GBT_GROUP_COLUMNS / 2 ? GBT_GROUP_COLUMNS / 2 : GBT_GROUP_COLUMNS;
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

/* The first edge separates the key 0, which only a missing value gets, from all others. */
static void build_search_tree(struct gbt_search_tree *tree, const struct gbt_edges *edges)
{
    for (unsigned level = 0; level < SEARCH_STEPS; level++)
        for (unsigned i = 0; i < 1U << level; i++) {
            unsigned bin = ((2 * i + 1) << (SEARCH_STEPS - 1 - level)) - 1;
            tree->keys[(1U << level) + i] = bin ? gbt_order_key(edges->upper[bin]) : 0;
        }
}

GBT_INLINE void scatter(uint8_t *cell, size_t row_bytes, const uint8_t *found, size_t rows)
{
#pragma GCC unroll 8
    for (size_t i = 0; i < rows; i++)
        cell[i * row_bytes] = found[i];
}

static void bin_tile_column(const struct gbt_binner *binner, size_t first_row, size_t rows,
                            size_t place)
{
    const struct gbt_bins *bins = binner->bins;
    size_t column = bins->numbers[place];
    const float *values = binner->part.values + first_row * bins->columns + column;
    uint8_t found[GBT_TILE_ROWS];
    binner->loops->find_bins(&binner->trees[column], values, bins->columns, rows, found);
    /* The tile's strided reads defeat the hardware's prefetcher, so each column fetches its share
     * of the next tile. */
    const float *ahead = values - column + GBT_TILE_ROWS * (bins->columns + place);
    for (size_t i = 0; i < GBT_TILE_ROWS; i += LINE_FLOATS)
        __builtin_prefetch(ahead + i, 0, 2);
    if (bins->by_column)
        memcpy(bins->by_column + column * bins->rows + first_row, found, rows);
    if (place >= bins->dense_columns)
        return;
    size_t group = place / GBT_GROUP_COLUMNS;
    uint8_t *cell = bins->by_row + (group * bins->rows + first_row) * bins->row_bytes +
                    place % GBT_GROUP_COLUMNS;
    if (bins->row_bytes == GBT_GROUP_COLUMNS) /* a constant stride is faster */
        scatter(cell, GBT_GROUP_COLUMNS, found, rows);
    else
        scatter(cell, bins->row_bytes, found, rows);
}

/* A device also counts the columns that fill up the last group. In bin 0 they offer no split. */
static void clear_last_group(const struct gbt_bins *bins, size_t first_row, size_t rows)
{
    if (bins->groups > 0)
        memset(bins->by_row + ((bins->groups - 1) * bins->rows + first_row) * bins->row_bytes, 0,
               rows * bins->row_bytes);
}

void gbt_bin_task(void *context, size_t task, unsigned thread)
{
    (void)thread;
    const struct gbt_binner *binner = context;
    size_t end = MIN_OF((task + 1) * binner->task_rows, binner->part.rows);
    for (size_t row = task * binner->task_rows; row < end; row += GBT_TILE_ROWS) {
        size_t rows = MIN_OF(GBT_TILE_ROWS, end - row);
        clear_last_group(binner->bins, row, rows);
        for (size_t place = 0; place < binner->part.columns; place++)
            bin_tile_column(binner, row, rows, place);
    }
}

bool gbt_binner_open(struct gbt_binner *binner, const struct gbt_edges *edges, size_t columns,
                     const struct gbt_loops *loops, struct error *error)
{
    *binner = (struct gbt_binner){
        .loops = loops,
        .trees = pages_allocate(columns, sizeof(struct gbt_search_tree), error),
        .task_rows = MIN_OF(ROUND_UP(TASK_CELLS / columns, GBT_TILE_ROWS), MOST_TASK_ROWS),
    };
    for (size_t column = 0; binner->trees && column < columns; column++)
        build_search_tree(&binner->trees[column], &edges[column]);
    return binner->trees != NULL;
}

void gbt_binner_close(struct gbt_binner *binner)
{
    pages_free(binner->trees);
    binner->trees = NULL;
}

size_t gbt_binner_take(struct gbt_binner *binner, struct table part, const struct gbt_bins *bins)
{
    binner->part = part;
    binner->bins = bins;
    return CEIL_DIV(part.rows, binner->task_rows);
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
    bins->groups = CEIL_DIV(bins->dense_columns, GBT_GROUP_COLUMNS);
    bins->row_bytes =
        layout == GBT_FOR_CPU ? gbt_row_bytes(bins->dense_columns) : GBT_GROUP_COLUMNS;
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
        !gbt_binner_open(&binner, edges, table->columns, loops, error))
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
