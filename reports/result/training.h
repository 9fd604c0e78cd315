/* A training is what a trainer of boosted trees is asked to do, whatever its table is. Each member
 * has a row in the table of reports/result/workload.c, which gives its flag, default and bounds. */
#pragma once

#include <stddef.h>

/* Raised whenever the same case would give another table or another model. */
enum { WORKLOAD_VERSION = 1 };

enum {
    MAX_ROWS = 200000000,
    MAX_COLUMNS = 65536,
    MAX_TREES = 1000000,
    MAX_DEPTH = 12,
    MAX_BINS = 255,
    MAX_CLASSES = 64,
    MAX_THREADS = 4096,
    MAX_SAMPLES = 1000,
};

#define MIN_RATE 1e-6
#define MAX_L2 1e6
#define MAX_MIN_CHILD_WEIGHT 1e9

/* A case's id leaves these defaults out, so they can never change. */
#define DEFAULT_SEED 1
#define DEFAULT_RATE 0.1
#define DEFAULT_L2 1.0
#define DEFAULT_MIN_CHILD_WEIGHT 1.0

enum objective { OBJECTIVE_REGRESSION, OBJECTIVE_BINARY, OBJECTIVE_MULTICLASS };

struct training {
    enum objective objective;
    unsigned trees, depth, bins, seed;
    double rate, l2, min_child_weight;
    unsigned classes; /* 0 unless the objective is multiclass, whose targets count from 0 */
};

/* An objective says what a model's outputs mean, and how their loss is measured. */
struct objective_type {
    const char *name, *loss_name;
    double (*loss_of_row)(const double *outputs, size_t count, double target);
    double (*loss_from_mean)(double mean_over_rows);
};

/* Indexed by the enum, and ending with a row that has no name. */
extern const struct objective_type objectives[];

/* How many outputs a model gives for each row. A round grows one tree for each. */
unsigned training_outputs(const struct training *training);

/* Our softmax has the hessian 2 p (1 - p), as XGBoost's has. For a library whose hessian is
 * `factor` p (1 - p), this gives the rate, L2 and minimum child weight that grow the same trees.
 * Other objectives come back unchanged. */
struct training training_match_hessian(struct training training, double factor);
