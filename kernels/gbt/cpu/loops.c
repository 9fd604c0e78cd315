#include "kernels/gbt/cpu/plain_loops.h"

PLAIN_LOOPS()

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
    .keys = &gbt_portable_key_loops,
    .gradients = gradients,
    .add_up = add_up,
    .add_lanes = add_lanes,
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
