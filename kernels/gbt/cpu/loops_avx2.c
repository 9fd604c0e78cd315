#include "kernels/gbt/cpu/plain_loops.h"

#ifdef __x86_64__

PLAIN_LOOPS(__attribute__((target("avx2"))))

static bool supported(void)
{
    return __builtin_cpu_supports("avx2");
}

const struct gbt_loops gbt_avx2_loops = {
    .name = "avx2",
    .supported = supported,
    .find_bins = gbt_portable_find_bins,
    .gradients = gradients,
    .add_up = add_up,
    .accumulate = gbt_portable_accumulate,
    .subtract = subtract,
    .search = search,
    .partition = gbt_portable_partition,
};

#endif
