/* A kernel's twin is a plain C function that takes the same step on the same layout, one row and
 * one bin at a time. The audit compares each kernel's output with its twin's. */
#pragma once

#include "kernels/gbt/cpu/bins.h"
#include "kernels/gbt/model.h"
#include "kernels/gbt/opencl/layout.h"

struct twin {
    const struct gbt_model *model;
    struct gbt_shape shape;
    struct gbt_bins bins;
    float *targets, *scores, *leaves;
    struct gbt_sums *gradients;
    uint16_t *paths;
    int *histograms;            /* [path][slab][bin][BIN_WORDS], of every node of the level */
    struct gbt_candidate *best; /* [path] */
    unsigned *counted_children; /* [path], of the level above */
    float scale;
    unsigned magnitude;
};

bool twin_open(struct twin *twin, const struct gbt_model *model, struct gbt_shape shape,
               const struct table *table, struct pool *pool, struct error *error);
void twin_close(struct twin *twin);

size_t twin_node_words(const struct twin *twin);
void twin_count(struct twin *twin, unsigned nodes);
void twin_search(struct twin *twin, unsigned nodes);
void twin_route(struct twin *twin, unsigned nodes);

/* Adds the leaves of the tree before, if there is one, and makes the gradients of `tree`. */
void twin_advance(struct twin *twin, unsigned tree);
