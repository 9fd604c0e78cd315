#include "kernels/gbt/cpu/binner.h"

#include "base/list.h"
#include "base/os/pages.h"

#include <stdalign.h>

enum { TASK_CELLS = 1 << 15, SEARCH_STEPS = 8, WORD_BINS = 8, LINE_BYTES = 64 };

/* The first edge separates missing values from all others. */
void gbt_build_search_tree(struct gbt_search_tree *tree, const struct gbt_edges *edges)
{
    for (unsigned level = 0; level < SEARCH_STEPS; level++)
        for (unsigned i = 0; i < 1U << level; i++) {
            unsigned bin = ((2 * i + 1) << (SEARCH_STEPS - 1 - level)) - 1;
            tree->keys[(1U << level) + i] =
                bin ? gbt_order_key(edges->upper[bin]) : GBT_MISSING_KEY;
        }
}

/* Some rows on their way from columns of values to rows of bins. */
struct strip {
    size_t first_row, rows;
    size_t next_place; /* of the dense columns */
    alignas(64) unsigned keys[GBT_TILE_COLUMNS][GBT_TILE_ROWS];
    uint8_t group[GBT_WIDEST_GROUP][GBT_TILE_ROWS]; /* the bins of the group that is being filled */
};

/* Several columns are interleaved first, so that one store writes a row's bins of all of them. */
static void store_columns(const uint8_t (*columns)[GBT_TILE_ROWS], uint8_t *to, size_t row_bytes,
                          size_t rows)
{
    uint8_t words[GBT_TILE_ROWS][WORD_BINS];
    for (size_t row = 0; row < GBT_TILE_ROWS; row++) {
#pragma GCC unroll 8
        for (size_t column = 0; column < WORD_BINS; column++)
            words[row][column] = columns[column][row];
    }
#pragma GCC unroll 8
    for (size_t row = 0; row < rows; row++)
        memcpy(to + row * row_bytes, words[row], WORD_BINS);
}

static uint8_t *group_rows(const struct gbt_bins *bins, const struct strip *strip, size_t number)
{
    return bins->by_row + (number * bins->rows + strip->first_row) * bins->row_bytes;
}

/* A device also counts the columns that fill up the last group. In bin 0 they offer no split. */
static void store_group(const struct gbt_bins *bins, struct strip *strip, size_t number)
{
    size_t width = strip->next_place - number * bins->row_bytes;
    memset(strip->group + width, 0, (bins->row_bytes - width) * sizeof *strip->group);
    uint8_t *to = group_rows(bins, strip, number);
    const struct strip *filled = strip;
    for (size_t first = 0; first < bins->row_bytes; first += WORD_BINS)
        store_columns(filled->group + first, to + first, bins->row_bytes, strip->rows);
}

/* A sparse column's bins are overwritten by those of the next column. */
static void bin_column(const struct gbt_binner *binner, struct strip *strip, size_t column)
{
    const struct gbt_bins *bins = binner->bins;
    size_t group = strip->next_place / bins->row_bytes;
    size_t within = strip->next_place % bins->row_bytes;
    uint8_t *found = strip->group[within];
    binner->loops->find_bins(&binner->trees[column], strip->keys[column % GBT_TILE_COLUMNS], found);
    if (bins->by_column)
        memcpy(bins->by_column + column * bins->rows + strip->first_row, found, strip->rows);
    if (strip->next_place == bins->dense_columns || bins->numbers[strip->next_place] != column)
        return;
    /* Each column fetches its share of the lines that the group will be stored in. */
    for (size_t i = 0; i < GBT_TILE_ROWS; i += LINE_BYTES)
        __builtin_prefetch(group_rows(bins, strip, group) + within * GBT_TILE_ROWS + i, 1, 2);
    strip->next_place++;
    if (within + 1 == bins->row_bytes || strip->next_place == bins->dense_columns)
        store_group(bins, strip, group);
}

static void bin_strip(const struct gbt_binner *binner, struct strip *strip)
{
    size_t columns = binner->part.columns;
    const float *values = binner->part.values + strip->first_row * columns;
    struct gbt_tile tile = {.stride = columns, .rows = binner->tile_rows, .row_count = strip->rows};
    strip->next_place = 0;
    for (size_t column = 0; column < columns; column++) {
        if (column % GBT_TILE_COLUMNS == 0) {
            tile.values = values + column;
            tile.columns = MIN_OF(GBT_TILE_COLUMNS, columns - column);
            binner->loops->load(&tile, strip->keys[0], GBT_TILE_ROWS);
        }
        /* Strided reads defeat the hardware's prefetcher, so each column fetches its share of the
         * next strip. */
        const float *ahead = values + GBT_TILE_ROWS * (columns + column);
        for (size_t i = 0; i < GBT_TILE_ROWS; i += LINE_BYTES / sizeof *ahead)
            __builtin_prefetch(ahead + i, 0, 2);
        bin_column(binner, strip, column);
    }
}

void gbt_bin_task(void *context, size_t task, unsigned thread)
{
    (void)thread;
    const struct gbt_binner *binner = context;
    size_t end = MIN_OF((task + 1) * binner->task_rows, binner->part.rows);
    struct strip strip = {.first_row = task * binner->task_rows};
    for (; strip.first_row < end; strip.first_row += GBT_TILE_ROWS) {
        strip.rows = MIN_OF(GBT_TILE_ROWS, end - strip.first_row);
        bin_strip(binner, &strip);
    }
}

bool gbt_binner_open(struct gbt_binner *binner, const struct gbt_edges *edges, size_t columns,
                     const struct gbt_key_loops *loops, struct error *error)
{
    *binner = (struct gbt_binner){
        .loops = loops,
        .trees = pages_allocate(columns, sizeof(struct gbt_search_tree), error),
        .task_rows = ROUND_UP(CEIL_DIV(TASK_CELLS, columns), GBT_TILE_ROWS),
    };
    for (unsigned row = 0; row < GBT_TILE_ROWS; row++)
        binner->tile_rows[row] = row;
    for (size_t column = 0; binner->trees && column < columns; column++)
        gbt_build_search_tree(&binner->trees[column], &edges[column]);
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
