/* This is the state of the CPU trainer, which only the files of this folder see. A tree grows level
 * by level: histograms give each node's best split, and a partition sorts its rows into children.
 *
 * Rows are cut into blocks, and each block keeps its own rows sorted by node. So partitions, score
 * updates and gradients stay inside one cache-sized block and need nothing from other threads.
 * Histograms go node by node through all blocks, so that the counts stay in the L1 cache. */
#pragma once

#include "kernels/gbt/cpu/roots.h"
#include "kernels/gbt/cpu/sparse.h"
#include "kernels/gbt/cpu/trainer.h"

#include <stdalign.h>

enum { GBT_MAX_BLOCK_ROWS = 32768 };

/* A side of a split indexes the arrays of two below. */
enum { LEFT, RIGHT };

/* Where a node's rows lie in a block's `order`. */
struct span {
    uint16_t begin, end;
};

/* Two siblings that need histograms, or the root alone. Only the child with fewer rows is counted;
 * the other is what is left of the parent. */
struct pair {
    unsigned path; /* of the parent, and so of the left child */
    unsigned split;
    unsigned counted; /* LEFT or RIGHT */
    size_t counted_rows;
    gbt_packed totals[2]; /* the root's is known only if there are sparse columns */
    bool can_split[2];
    struct gbt_candidate best[2];
};

/* A node whose rows are not partitioned again: a leaf, or a split into two leaves. */
struct final_node {
    unsigned path, split;
    float values[2];
};

/* Some columns of one pair, over some of its counted rows. */
struct piece {
    alignas(64) struct gbt_candidate best[2];
    unsigned pair;
    const struct gbt_sparse_group *sparse; /* NULL for dense columns */
    unsigned first_place, columns;
    unsigned first_rank, end_rank;    /* among those rows, in the table's order */
    unsigned first_partial, partials; /* where counts wait for the pair's other rows, if they do */
    unsigned first_in_partial;        /* of a merge: which of a partial's columns it starts at */
};

struct scratch {
    alignas(64) uint32_t list[GBT_LIST_CAPACITY];
    uint16_t spare[GBT_MAX_BLOCK_ROWS + 32];
    unsigned magnitude;
    gbt_packed total;
    double fill_seconds, search_seconds;
};

struct gbt_cpu {
    struct gbt_model *model;
    const struct gbt_loops *loops;
    struct pool *pool;
    struct gbt_profile *profile;
    struct gbt_bins bins;
    struct gbt_sparse sparse;
    struct gbt_roots roots;

    float *scores; /* [output][row] */
    float *targets;
    struct gbt_softmax softmax;
    gbt_packed *all_gradients; /* [tree of a batch][row] */
    unsigned batch_trees;      /* 0 if the tree that is growing is in no batch; see roots.h */
    unsigned lane;             /* its number in the batch, or 0 */
    gbt_packed *gradients;     /* of the tree that is growing */
    gbt_packed total;          /* of those, if there are sparse columns */
    unsigned magnitude;        /* of those, for squared error */
    float scale;

    size_t blocks, block_rows;
    uint16_t *order;    /* [row]: numbers within the block */
    struct span *spans; /* [block][path] */
    size_t block_spans;

    unsigned level;
    struct pair *pairs, *next_pairs;
    struct final_node *final_nodes;
    size_t pair_count, final_node_count;

    gbt_packed *sums;   /* [path][column][slot]: running sums, kept for the next level */
    gbt_counts *counts; /* [thread][widest_group]: all zero between tasks */
    size_t widest_group;
    gbt_counts *partials; /* [partial][partial_columns] */
    size_t partial_columns;
    struct piece *fills, *merges;
    size_t *stretch_starts; /* a stretch is the fills of one task; the last start is their end */
    size_t fill_count, stretch_count, merge_count, partial_count;
    struct scratch *scratch; /* [thread] */
};

static inline struct span *gbt_cpu_span(const struct gbt_cpu *trainer, size_t block, size_t path)
{
    return &trainer->spans[block * trainer->block_spans + path];
}

/* Returns the path of a pair's LEFT or RIGHT child at the current level. The side is bit
 * `level - 1` of the path; shifting up and then down gives 0 at the root without a branch. */
static inline unsigned gbt_cpu_child(const struct gbt_cpu *trainer, const struct pair *pair,
                                     unsigned side)
{
    return pair->path + (side << trainer->level >> 1);
}

/* Whether these columns of this level were counted with the roots of a batch. */
static inline bool gbt_cpu_comes_from_batch(const struct gbt_cpu *trainer,
                                            const struct piece *piece)
{
    return trainer->level == 0 && trainer->batch_trees > 0 && !piece->sparse;
}

/* schedule.c: cuts the level's pairs into `fills` and `merges`. */
void gbt_cpu_schedule(struct gbt_cpu *trainer);
size_t gbt_cpu_max_stretches(unsigned threads);
size_t gbt_cpu_max_partials(unsigned threads);
size_t gbt_cpu_max_pieces(size_t pairs, size_t groups, unsigned threads);

/* histograms.c: finds `best` for the children of every pair. */
void gbt_cpu_search_level(struct gbt_cpu *trainer);

/* blocks.c: sorts the rows of every pair into its children, and picks the one to count. */
void gbt_cpu_partition(struct gbt_cpu *trainer);
/* blocks.c: adds the final nodes' values to the scores, and makes the gradients of the next tree.
 */
void gbt_cpu_advance(struct gbt_cpu *trainer);
