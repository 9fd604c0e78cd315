/* The fills of fill.h, for a group of sparse columns. They leave each common bin as it is. */
#pragma once

#include "kernels/gbt/cpu/sparse.h"

/* `counts` is [column][GBT_COUNTS_STRIDE]. */
void gbt_fill_sparse_listed(const struct gbt_sparse_group *group, const gbt_packed *gradients,
                            gbt_packed *counts, uint32_t rows[GBT_LIST_CAPACITY], size_t count);
void gbt_fill_sparse_range(const struct gbt_sparse_group *group, const gbt_packed *gradients,
                           gbt_packed *counts, size_t begin, size_t end);
