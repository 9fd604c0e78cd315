/* A sparse column has one bin that holds most of its rows, as zero does in a one-hot column. Only
 * its other cells are stored and counted. The common bin then gets what is left of the node's
 * total. The sums are integers, so the histogram is the very one that counting all rows gives. */
#pragma once

#include "kernels/gbt/cpu/bins.h"
#include "kernels/gbt/cpu/fill.h"

enum { GBT_SPARSE_GROUP_COLUMNS = 248, GBT_CHUNK_ROWS = 256 };

/* Some sparse columns, row after row. Rows come in chunks, so that small numbers can name them. */
struct gbt_sparse_group {
    unsigned first_place, columns;
    size_t cell_count;
    const size_t *chunk_starts; /* [chunk]: where its cells begin */
    uint16_t *row_starts;       /* [chunk][GBT_CHUNK_ROWS + 1]: from the chunk's first cell */
    uint16_t *slots;            /* [cell]: column * GBT_COUNTS_STRIDE + bin */
    uint8_t *rows;              /* [cell]: within the chunk */
};

struct gbt_sparse {
    struct gbt_sparse_group *groups;
    size_t group_count;
    uint8_t *common_bins; /* [place] */

    /* The groups point into these. */
    size_t *chunk_starts;
    uint16_t *row_starts, *slots;
    uint8_t *rows;
};

/* `gbt_sparse_free` follows, even after a failure. */
bool gbt_sparse_make(struct gbt_sparse *sparse, const struct gbt_bins *bins,
                     const struct gbt_edges *edges, struct pool *pool, struct error *error);
void gbt_sparse_free(struct gbt_sparse *sparse);

/* Where a row's cells start in a group's `row_starts`. The next element is where they end. */
static inline size_t gbt_sparse_row_index(size_t row)
{
    return row + row / GBT_CHUNK_ROWS;
}
