#include "kernels/gbt/cpu/plain_loops.h"
#include "kernels/gbt/edges.h"

#include <math.h>

PLAIN_LOOPS()

void gbt_portable_find_bins(const struct gbt_search_tree *tree, const float *values, size_t stride,
                            size_t count, uint8_t bins[GBT_TILE_ROWS])
{
    /* Several searches run at once, because each step of one waits for the step before. A step adds
     * its comparison to the index, because a branch on it could not be predicted. */
    enum { SEARCHES_AT_ONCE = 4 };
    unsigned keys[GBT_TILE_ROWS] = {0};
    for (size_t i = 0; i < count; i++)
        keys[i] = isnan(values[i * stride]) ? 0 : gbt_order_key(values[i * stride]);
    for (size_t first = 0; first < count; first += SEARCHES_AT_ONCE) {
        size_t at[SEARCHES_AT_ONCE] = {1, 1, 1, 1};
#pragma GCC unroll 8
        for (unsigned level_size = 1; level_size < GBT_BIN_SLOTS; level_size *= 2)
            for (unsigned i = 0; i < SEARCHES_AT_ONCE; i++)
                at[i] = 2 * at[i] + (tree->keys[at[i]] < keys[first + i]);
        for (unsigned i = 0; i < SEARCHES_AT_ONCE; i++)
            bins[first + i] = (uint8_t)at[i];
    }
}

void gbt_portable_accumulate(gbt_packed *counts, gbt_packed *sums, unsigned slots)
{
    plain_accumulate(counts, sums, slots);
}

static size_t partition(uint16_t *rows, size_t count, const uint8_t *column, unsigned split,
                        uint16_t *spare)
{
    return plain_partition_rest(rows, count, column, split, spare, 0, 0);
}

static bool always_supported(void)
{
    return true;
}

static const struct gbt_loops portable_loops = {
    .name = "portable",
    .supported = always_supported,
    .find_bins = gbt_portable_find_bins,
    .gradients = gradients,
    .add_up = add_up,
    .accumulate = gbt_portable_accumulate,
    .subtract = subtract,
    .search = search,
    .partition = partition,
};

const struct gbt_loops *const gbt_all_loops[] = {
#ifdef __x86_64__
    &gbt_avx512_loops,
    &gbt_avx2_loops,
#endif
    &portable_loops,
    NULL,
};

const struct gbt_loops *gbt_find_loops(const char *name)
{
    for (const struct gbt_loops *const *loops = gbt_all_loops; *loops; loops++)
        if ((!*name || strcmp(name, (*loops)->name) == 0) && (*loops)->supported())
            return *loops;
    return NULL;
}
