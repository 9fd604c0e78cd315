/* Binning replaces each value of a table by the number of the bin that it falls in, which takes one
 * byte. The trainers read only these bytes. Columns are stored in groups of GBT_GROUP_COLUMNS,
 * whose bins lie side by side in a row. */
#pragma once

#include "kernels/gbt/cpu/loops.h"
#include "kernels/gbt/edges.h"

#include <stdint.h>

struct gbt_bins {
    size_t rows, columns, groups, row_bytes;
    unsigned slots;     /* bins a histogram needs for any column, rounded up to whole vectors */
    uint8_t *by_row;    /* [group][row][row_bytes], for histograms */
    uint8_t *by_column; /* [column][row], for partitions */
};

/* The device's kernels read whole groups, and make their own copy by column. */
enum gbt_layout { GBT_FOR_DEVICE, GBT_FOR_CPU };

bool gbt_bins_make(struct gbt_bins *bins, const struct table *table, const struct gbt_edges *edges,
                   enum gbt_layout layout, const struct gbt_loops *loops, struct pool *pool,
                   struct error *error);
void gbt_bins_free(struct gbt_bins *bins);

/* Returns a row's bytes in one group on the CPU: half a group, if the table fits in that. */
size_t gbt_row_bytes(size_t columns);
/* Returns a histogram's length: `bins`, and one for missing values, rounded up to vectors. */
unsigned gbt_slots_for(unsigned bins);
