/* A fill adds each row's gradient to the histogram bin that the row falls in, for every column of a
 * group. Most of a training's time goes here. The loop is scalar on every instruction set: it is
 * bound by loads and stores, and a scatter makes no fewer of them. */
#pragma once

#include "kernels/gbt/cpu/loops.h"

enum {
    GBT_LIST_ROWS = 16384,
    GBT_LIST_CAPACITY = GBT_LIST_ROWS + 2048,
    /* The extra line keeps equal bins of different columns out of each other's cache sets. */
    GBT_COUNTS_STRIDE = GBT_BIN_SLOTS + 8,
};

/* One column's histogram. */
typedef gbt_packed gbt_counts[GBT_COUNTS_STRIDE];

struct gbt_fill {
    gbt_counts *counts;  /* [column] */
    const uint8_t *bins; /* the first column's bin in row 0 */
    size_t row_bytes;
    unsigned columns;
    const gbt_packed *gradients;
};

/* Adds up to GBT_LIST_ROWS listed rows. The rest of the list's capacity is overwritten. */
void gbt_fill_listed(const struct gbt_fill *fill, uint32_t rows[GBT_LIST_CAPACITY], size_t count);
void gbt_fill_range(const struct gbt_fill *fill, size_t begin, size_t end);
