/* A binner fills the arrays of a `gbt_bins`, for a whole table or part by part. It fills
 * `by_column` only if there is one. */
#pragma once

#include "kernels/gbt/cpu/bins.h"

struct gbt_binner {
    const struct gbt_key_loops *loops;
    struct gbt_search_tree *trees; /* [column] */
    size_t task_rows;
    unsigned tile_rows[GBT_TILE_ROWS]; /* 0, 1, 2 and so on */
    struct table part;
    const struct gbt_bins *bins;
};

void gbt_build_search_tree(struct gbt_search_tree *tree, const struct gbt_edges *edges);

bool gbt_binner_open(struct gbt_binner *binner, const struct gbt_edges *edges, size_t columns,
                     const struct gbt_key_loops *loops, struct error *error);
void gbt_binner_close(struct gbt_binner *binner);

/* Returns how many tasks bin the part into `bins`. The binner is their context. */
size_t gbt_binner_take(struct gbt_binner *binner, struct table part, const struct gbt_bins *bins);
void gbt_bin_task(void *context, size_t task, unsigned thread);
