/* The loops that prepare a table: they turn its values into keys, sort a sample of those, and find
 * each key's bin. `struct gbt_loops` says what each does. */
#pragma once

#include "kernels/gbt/cpu/loops.h"

/* The keys must be sorted. */
size_t gbt_count_keys_below(const unsigned *keys, size_t count, unsigned key);

void gbt_portable_load_keys(const struct gbt_tile *tile, unsigned *keys, size_t stride);
void gbt_portable_sort_keys(unsigned *keys, unsigned *spare, size_t count);
void gbt_portable_find_bins(const struct gbt_search_tree *tree, const unsigned keys[GBT_TILE_ROWS],
                            uint8_t bins[GBT_TILE_ROWS]);

#ifdef __x86_64__
#define AVX512 __attribute__((target("avx512f,avx512bw,avx512dq,avx512vl,popcnt")))

void gbt_avx512_load_keys(const struct gbt_tile *tile, unsigned *keys, size_t stride);
void gbt_avx512_sort_keys(unsigned *keys, unsigned *spare, size_t count);
void gbt_avx512_find_bins(const struct gbt_search_tree *tree, const unsigned keys[GBT_TILE_ROWS],
                          uint8_t bins[GBT_TILE_ROWS]);
#endif
