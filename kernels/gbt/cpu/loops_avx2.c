#include "kernels/gbt/cpu/plain_loops.h"

#ifdef __x86_64__

PLAIN_LOOPS(__attribute__((target("avx2"))))

static bool supported(void)
{
    return __builtin_cpu_supports("avx2");
}

const struct gbt_loops gbt_avx2_loops = {
    "avx2",   supported, gbt_portable_find_bins, gradients, gbt_portable_accumulate,
    subtract, search,    gbt_portable_partition,
};

#endif
