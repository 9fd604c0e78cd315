/* A model is the trees grown so far, and all that is fixed before the first tree: the bin edges,
 * the rules and the scales. The CPU trainer and the OpenCL trainer fill the same struct.
 *
 * A node is named by its path: bit l says whether the way to it went right at level l. So a left
 * child keeps its parent's path, and so does a row that has reached a leaf. */
#pragma once

#include "kernels/gbt/edges.h"
#include "reports/result/training.h"

enum { GBT_HASH_SIZE = 17 };

struct gbt_model {
    struct training training;
    struct gbt_rules rules;
    float first_scale;   /* integer units in a gradient of 1, for the first tree */
    double offset, unit; /* a prediction is offset + unit * (sum of leaves) */
    size_t columns;
    struct gbt_edges *edges;
    unsigned outputs; /* for each row. A round grows a tree for each of them, in order. */
    unsigned grown;   /* trees so far */
    size_t paths;     /* 2^depth */
    unsigned *splits; /* [tree][2^level + path] */
    float *leaves;    /* [tree][path] */
};

/* Makes a model that has no edges, rules or trees yet. */
bool gbt_model_allocate(struct gbt_model *model, const struct table *table,
                        const struct training *training, struct error *error);
void gbt_model_free(struct gbt_model *model);

/* The sums over a regression's targets must keep their order, so this is one thread's work. */
void gbt_model_set_rules(struct gbt_model *model, const struct table *table);

/* Finds the edges on the host, and sets the rules meanwhile. */
bool gbt_model_start(struct gbt_model *model, const struct table *table,
                     const struct gbt_key_loops *loops, struct pool *pool, struct error *error);

/* Writes the table's targets in the units of the leaves. */
void gbt_model_scale_targets(const struct gbt_model *model, const struct table *table,
                             float *targets);

/* The path of the leaf that a row reaches in one tree. */
size_t gbt_model_path(const struct gbt_model *model, size_t tree, const float *values);

/* Writes each row's outputs: the target itself, its log-odds, or a score for each class. */
void gbt_model_predict(const struct gbt_model *model, const struct table *table, double *outputs,
                       struct pool *pool);

/* Writes the first 16 hex digits of a SHA-256 over everything that a prediction depends on. */
void gbt_model_hash(const struct gbt_model *model, char hash[GBT_HASH_SIZE]);

/* Only models of one revision can have the same hash. It is 1 if a value that the sample missed got
 * a bin, as at first none did, and otherwise 0. */
unsigned gbt_model_revision(const struct gbt_model *model);

void gbt_model_size(const struct gbt_model *model, size_t *leaves, unsigned *deepest);
