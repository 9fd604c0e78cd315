#include "kernels/gbt/bins.h"

#include "kernels/parallel/pages.h"
#include "reports/result/list.h"

#include <math.h>

enum { TASK_ROWS = 2048, TILE_ROWS = 128, ABREAST = 8, SEARCH_STEPS = 8, VECTOR_BINS = 16 };

/* A column's edges in the order of a binary heap, so that a search step is a compare and an add. */
struct search_tree {
    unsigned keys[GBT_BIN_SLOTS];
};

struct binning {
    struct gbt_bins *bins;
    const struct table *table;
    struct search_tree *trees;
};

unsigned gbt_slots_for(unsigned bins)
{
    return ROUND_UP(bins + 1, VECTOR_BINS);
}

/* The first edge parts the key 0, which only a missing value gets, from all others. */
static void plant_search_tree(struct search_tree *tree, const struct gbt_edges *edges)
{
    for (unsigned level = 0; level < SEARCH_STEPS; level++)
        for (unsigned i = 0; i < 1U << level; i++) {
            unsigned bin = ((2 * i + 1) << (SEARCH_STEPS - 1 - level)) - 1;
            tree->keys[(1U << level) + i] = bin ? gbt_order_key(edges->upper[bin]) : 0;
        }
}

/* Several searches run abreast, because each step of one waits for the step before. */
static void search_abreast(const struct search_tree *tree, const unsigned *keys, uint8_t *bins)
{
    size_t at[ABREAST];
    for (unsigned i = 0; i < ABREAST; i++)
        at[i] = 1;
    for (unsigned step = 0; step < SEARCH_STEPS; step++)
        for (unsigned i = 0; i < ABREAST; i++)
            at[i] = 2 * at[i] + (tree->keys[at[i]] < keys[i]);
    for (unsigned i = 0; i < ABREAST; i++)
        bins[i] = (uint8_t)at[i];
}

static void bin_tile_column(const struct binning *binning, size_t first_row, size_t rows,
                            size_t column)
{
    const struct gbt_bins *bins = binning->bins;
    const float *values = binning->table->values + first_row * bins->columns + column;
    unsigned keys[TILE_ROWS] = {0};
    uint8_t found[TILE_ROWS];
    for (size_t i = 0; i < rows; i++) {
        float value = values[i * bins->columns];
        keys[i] = isnan(value) ? 0 : gbt_order_key(value);
    }
    for (size_t i = 0; i < rows; i += ABREAST)
        search_abreast(&binning->trees[column], keys + i, found + i);
    size_t group = column / GBT_GROUP_COLUMNS;
    uint8_t *cell = bins->by_row + (group * bins->rows + first_row) * GBT_GROUP_COLUMNS +
                    column % GBT_GROUP_COLUMNS;
    for (size_t i = 0; i < rows; i++)
        cell[i * GBT_GROUP_COLUMNS] = found[i];
    if (bins->by_column)
        memcpy(bins->by_column + column * bins->rows + first_row, found, rows);
}

static void bin_rows(void *context, size_t task, unsigned thread)
{
    (void)thread;
    const struct binning *binning = context;
    size_t end = MIN_OF((task + 1) * TASK_ROWS, binning->bins->rows);
    for (size_t row = task * TASK_ROWS; row < end; row += TILE_ROWS)
        for (size_t column = 0; column < binning->bins->columns; column++)
            bin_tile_column(binning, row, MIN_OF(TILE_ROWS, end - row), column);
}

bool gbt_bins_make(struct gbt_bins *bins, const struct table *table, const struct gbt_edges *edges,
                   enum gbt_layouts layouts, struct pool *pool, struct error *error)
{
    *bins = (struct gbt_bins){.rows = table->rows, .columns = table->columns};
    bins->groups = CEIL_DIV(table->columns, GBT_GROUP_COLUMNS);
    bins->by_row = pages_allocate(bins->groups * bins->rows, GBT_GROUP_COLUMNS, error);
    if (layouts == GBT_ROWS_AND_COLUMNS)
        bins->by_column = pages_allocate(bins->columns, bins->rows, error);
    struct binning binning = {bins, table,
                              pages_allocate(bins->columns, sizeof(struct search_tree), error)};
    bool ok = bins->by_row && binning.trees && (bins->by_column || layouts == GBT_ROWS_ONLY);
    for (size_t column = 0; ok && column < bins->columns; column++) {
        plant_search_tree(&binning.trees[column], &edges[column]);
        bins->slots = MAX_OF(bins->slots, gbt_slots_for(edges[column].bins));
    }
    if (ok)
        pool_run(pool, CEIL_DIV(bins->rows, TASK_ROWS), bin_rows, &binning);
    pages_free(binning.trees);
    return ok;
}

void gbt_bins_free(struct gbt_bins *bins)
{
    pages_free(bins->by_row);
    pages_free(bins->by_column);
    bins->by_row = bins->by_column = NULL;
}
