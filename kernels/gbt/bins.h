/* A table turned into one byte a cell. */
#pragma once

#include "kernels/gbt/cpu/loops.h"
#include "kernels/gbt/edges.h"

#include <stdint.h>

struct gbt_bins {
    size_t rows, columns, groups;
    unsigned slots;     /* bins a histogram needs for any column, rounded up to whole vectors */
    uint8_t *by_row;    /* [group][row][GBT_GROUP_COLUMNS], for histograms */
    uint8_t *by_column; /* [column][row], for partitions */
};

enum gbt_layouts { GBT_ROWS_ONLY, GBT_ROWS_AND_COLUMNS };

bool gbt_bins_make(struct gbt_bins *bins, const struct table *table, const struct gbt_edges *edges,
                   enum gbt_layouts layouts, const struct gbt_loops *loops, struct pool *pool,
                   struct error *error);
void gbt_bins_free(struct gbt_bins *bins);

/* The slots that a histogram of so many bins of values takes. */
unsigned gbt_slots_for(unsigned bins);
