/* A kernel's twin is a plain C function that takes the same step on the same layout, one row and
 * one bin at a time. The audit compares each kernel's output with its twin's. */
#pragma once

#include "kernels/gbt/cpu/bins.h"
#include "kernels/gbt/opencl/samples.h"

struct twin {
    const struct gbt_model *model;
    struct gbt_shape shape; /* of the batch that is growing */
    struct gbt_bins bins;
    float *targets;
    float *scores; /* [class][row] */
    float *highest_scores, *sums_of_terms;
    float *leaves;              /* [tree][path] */
    struct gbt_sums *gradients; /* [tree][row] */
    uint16_t *paths;            /* [tree][row] */

    /* A node is named by `gbt_batch_node` of its tree and its path. */
    int *histograms;            /* [node][slab][bin][BIN_WORDS], of every node of the level */
    struct gbt_candidate *best; /* [node] */
    unsigned *counted_children; /* [node], of the level above */
    float scale;
    unsigned magnitude;
};

bool twin_open(struct twin *twin, const struct gbt_model *model, struct gbt_shape shape,
               const struct table *table, struct pool *pool, struct error *error);
void twin_close(struct twin *twin);

size_t twin_node_words(const struct twin *twin);

/* `keys` is [column of the batch][GBT_SAMPLE_ROWS]. */
void twin_take_samples(const struct table *table, struct gbt_columns batch, unsigned *keys);
void twin_sort_samples(struct gbt_sort_step step, unsigned *keys, size_t count);

/* `nodes` is the number that each tree has at the level. */
void twin_count(struct twin *twin, unsigned nodes);
void twin_search(struct twin *twin, unsigned nodes);
void twin_route(struct twin *twin, unsigned nodes);

/* Adds the batch's leaves to the scores. Unless they are of softmax, it also makes the gradients of
 * `round`. */
void twin_advance(struct twin *twin, unsigned round);

void twin_softmax(struct twin *twin, unsigned round);
