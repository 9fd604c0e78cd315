/* What a training is asked to do, and the limits on it. */
#pragma once

/* Raised whenever the same case would give another table or another model. */
enum { WORKLOAD_VERSION = 1 };

enum {
    MAX_ROWS = 200000000,
    MAX_COLUMNS = 65536,
    MAX_TREES = 1000000,
    MAX_DEPTH = 12,
    MAX_BINS = 255,
    MAX_THREADS = 4096,
    MAX_SAMPLES = 1000,
    MAX_PARAMETERS = 262144,
};

#define MIN_RATE 1e-6
#define MAX_L2 1e6
#define MAX_MIN_CHILD_WEIGHT 1e9

enum objective { OBJECTIVE_REGRESSION, OBJECTIVE_BINARY };

struct training {
    enum objective objective;
    unsigned trees, depth, bins, seed;
    double rate, l2, min_child_weight;
};

/* A case's id leaves these out, so they can never change. */
#define DEFAULT_SEED 1
#define DEFAULT_RATE 0.1
#define DEFAULT_L2 1.0
#define DEFAULT_MIN_CHILD_WEIGHT 1.0
