/* The layout is how the trainer's data lies in device memory, on which the kernels and their host
 * code must agree. This file is compiled both as C11 and as OpenCL C. */
#ifndef GBT_OPENCL_LAYOUT_H
#define GBT_OPENCL_LAYOUT_H

#ifndef __OPENCL_VERSION__
#include "kernels/gbt/arithmetic.h"
#endif

/* A slab is the columns whose histograms fill 32 KiB of local memory. One bin of a slab is
 * 16 gradients and then 16 hessians: a word for each of 32 memory banks. */
#define SLAB_COLUMNS 16
#define BIN_WORDS 32

/* Keys that a work-group sorts in its local memory. */
#define SORT_TILE 8192

/* Rows that a work-item routes between two barriers. */
#define TILE_ROWS 8

/* Which child of a node gets its histogram from its rows. The other's comes from subtraction. */
#define COUNT_NEITHER 0
#define COUNT_LEFT 1
#define COUNT_RIGHT 2

/* Row counts are not known yet, so the hessian stands in for them. `best.split` is 0 for a leaf. */
GBT_INLINE unsigned gbt_child_to_count(struct gbt_rules rules, struct gbt_candidate best)
{
    struct gbt_sums right = gbt_minus(best.total, best.left);
    if (!best.split || !(gbt_can_split(rules, best.left) || gbt_can_split(rules, right)))
        return COUNT_NEITHER;
    return right.hessian < best.left.hessian ? COUNT_RIGHT : COUNT_LEFT;
}

/* A batch is the trees of a round that share their launches: one, unless there are several classes.
 * Its trees' nodes are interleaved. So to the histograms and the search, a level of a batch looks
 * like a level of one tree that has `trees` times as many nodes. */
struct gbt_shape {
    unsigned columns, slabs, slots;
    unsigned paths;              /* 2^depth */
    unsigned trees, first_class; /* of the batch */
};

/* Where a node of one tree lies among those of its batch. */
GBT_INLINE unsigned gbt_batch_node(struct gbt_shape shape, unsigned tree, unsigned node)
{
    return node * shape.trees + tree;
}

/* The number in the model of a batch's tree. */
GBT_INLINE unsigned gbt_tree_number(struct gbt_rules rules, struct gbt_shape shape, unsigned round,
                                    unsigned tree)
{
    return round * (rules.classes ? rules.classes : 1) + shape.first_class + tree;
}

/* The rows that one set of buffers holds. */
struct gbt_shard {
    unsigned first_row, rows;
};

struct gbt_round {
    float scale;
    unsigned magnitude;
};

#endif
