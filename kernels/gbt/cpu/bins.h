/* Binning replaces each value of a table by the number of the bin that it falls in, which takes one
 * byte. The trainers read only these bytes. Columns are stored in groups, whose bins lie side by
 * side in a row. Sparse columns are left out of those; see sparse.h. */
#pragma once

#include "kernels/gbt/cpu/loops.h"
#include "kernels/gbt/edges.h"

#include <stdint.h>

/* A group of sparse columns costs something for every row, so fewer are better kept as dense. */
enum { GBT_FEWEST_SPARSE_COLUMNS = 12 };

struct gbt_bins {
    size_t rows, columns;
    unsigned slots; /* bins a histogram needs for any column, rounded up to whole vectors */

    /* A column's place is its index in `numbers`. The dense columns come first and the sparse ones
     * after them, both in the table's order. */
    unsigned *numbers;
    size_t dense_columns, groups, row_bytes;

    uint8_t *by_row;    /* [group][row][row_bytes] of the dense columns, for histograms */
    uint8_t *by_column; /* [column][row] of all columns, for partitions */
};

/* The device's kernels read whole groups. Only the CPU trainer has sparse columns. */
enum gbt_layout { GBT_FOR_DEVICE, GBT_FOR_CPU };

bool gbt_bins_make(struct gbt_bins *bins, const struct table *table, const struct gbt_edges *edges,
                   enum gbt_layout layout, const struct gbt_loops *loops, struct pool *pool,
                   struct error *error);
void gbt_bins_free(struct gbt_bins *bins);

/* This is the first step of `gbt_bins_make`, and leaves both arrays of bins NULL. */
bool gbt_bins_lay_out(struct gbt_bins *bins, const struct table *table,
                      const struct gbt_edges *edges, enum gbt_layout layout, struct error *error);

/* Returns a row's bytes in one group on the CPU, which is a power of two. A scattered row costs a
 * whole cache line, so a wide table's groups fill one unless that wastes memory. */
size_t gbt_row_bytes(size_t columns);
/* Returns a histogram's length: `bins`, and one for missing values, rounded up to vectors. */
unsigned gbt_slots_for(unsigned bins);

unsigned gbt_most_slots(const struct gbt_edges *edges, size_t columns);
