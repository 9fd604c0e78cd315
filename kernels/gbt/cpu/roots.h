/* The roots of a round's trees have the same rows, and differ only in their gradients. So with
 * several classes, one vector add counts a cell for a whole batch of them. */
#pragma once

#include "kernels/gbt/cpu/bins.h"
#include "kernels/gbt/cpu/fill.h"

struct gbt_roots {
    const struct gbt_bins *bins;
    const struct gbt_loops *loops;
    size_t ranges, parts;      /* a task takes one range of the rows, and one part of the columns */
    gbt_lane_counts *partials; /* [range][dense column] */
    gbt_counts *counts;        /* [tree of the batch][dense column] */

    /* Of the batch that is being counted. */
    const gbt_packed *gradients; /* [tree][row] */
    unsigned trees;
};

/* How many trees are in the batch of this class. It is 0 if its root is better counted alone. */
unsigned gbt_roots_batch(const struct gbt_bins *bins, unsigned classes, unsigned class_number);

/* It allocates nothing if no class has a batch. */
bool gbt_roots_open(struct gbt_roots *roots, const struct gbt_bins *bins, unsigned classes,
                    const struct gbt_loops *loops, unsigned threads, struct error *error);
void gbt_roots_close(struct gbt_roots *roots);

/* Fills `counts`. */
void gbt_roots_count(struct gbt_roots *roots, const gbt_packed *gradients, unsigned trees,
                     struct pool *pool);

/* An upper bound on what batches add to a training's memory. */
size_t gbt_roots_bytes(size_t rows, size_t columns, unsigned classes, unsigned threads);
