/* Keys map floats to unsigned integers in the same order, with both zeros alike. To prepare a
 * table, its values become keys, a sample of those is sorted, and each key's bin is found. */
#pragma once

#include "kernels/gbt/cuts.h"

#include <math.h>
#include <stddef.h>
#include <stdint.h>

GBT_INLINE unsigned gbt_order_key(float value)
{
    int bits = gbt_bits_of_float(value + 0.0F);
    unsigned key = (unsigned)bits ^ (bits < 0 ? 0xFFFFFFFFU : 0x80000000U);
    return key & -(unsigned)!isnan(value); /* a branch on that could not be predicted */
}

/* A column's edges as keys, in the order of a binary heap from index 1, so that a step of the
 * search is a compare and an add. */
struct gbt_search_tree {
    unsigned keys[GBT_BIN_SLOTS];
};

enum { GBT_TILE_ROWS = 128, GBT_TILE_COLUMNS = 16 };

/* Some rows of a few neighbouring columns of a table. */
struct gbt_tile {
    const float *values; /* the first column's in row 0 */
    size_t stride;
    const unsigned *rows;
    size_t row_count, columns;
};

/* There is one table for each instruction set, and all of them give the same bits. */
struct gbt_key_loops {
    /* Writes the keys of each column side by side, and the columns `stride` apart. It may round the
     * number of rows up to a multiple of 16. */
    void (*load)(const struct gbt_tile *tile, unsigned *keys, size_t stride);

    /* `spare` has room for as many keys. */
    void (*sort)(unsigned *keys, unsigned *spare, size_t count);

    void (*find_bins)(const struct gbt_search_tree *tree, const unsigned keys[GBT_TILE_ROWS],
                      uint8_t bins[GBT_TILE_ROWS]);
};

extern const struct gbt_key_loops gbt_portable_key_loops;

#ifdef __x86_64__
#define AVX512 __attribute__((target("avx512f,avx512bw,avx512dq,avx512vl,popcnt")))

extern const struct gbt_key_loops gbt_avx512_key_loops;
void gbt_avx512_sort_keys(unsigned *keys, unsigned *spare, size_t count);
#endif
