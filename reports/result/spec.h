/* A case's spec is all that was asked for: a backend, and a task to run on it. A backend is an
 * engine on a device. A task is a workload with a value for each of its parameters.
 *
 * The spec is what a worker is given, and what comparisons pair cases by. */
#pragma once

#include "reports/result/training.h"

#include <stdbool.h>

#define REFERENCE_ENGINE "reference"
#define CPU_DEVICE "cpu"
#define CUDA_DEVICE "cuda"

/* An `own_depth` that no tree reaches. */
enum { ANY_DEPTH = 1000000 };

enum workload_kind { WORKLOAD_TREES, WORKLOAD_BFGS, WORKLOAD_COMMAND, WORKLOAD_CALL };

struct case_spec {
    const char *engine;
    const char *library;           /* where an outside engine was asked to come from */
    bool is_plugin;                /* then `library` is its path */
    unsigned library_number;       /* tells two libraries of one engine apart: 2 for the second */
    const char *engine_parameters; /* NAME=VALUE words passed through to it */
    const char *swept;             /* those of the words that --sweep gave this case */

    /* From --params: a JSON object under the library's main names. If it is set, even to {}, the
     * library trains with it over its own defaults, and not with the matched work. The parameters
     * that are marked `is_matched` then count for nothing. bench/settings/vocabulary.h has more. */
    const char *settings;
    const char *categories; /* read it through `case_categories` */

    /* What the user's settings or words make of the depth and the bins; otherwise 0. */
    unsigned own_depth, own_bins;

    const char *device;
    const char *instruction_set; /* absent for the widest there is */
    unsigned threads;

    /* The members of the other workloads are zero. */
    enum workload_kind workload;

    /* Of trees. The held-out rows come on top of `rows`. */
    size_t rows, columns;
    struct training training;
    bool is_long; /* it keeps a GPU busy for a second or more, and would take a CPU minutes */
    bool constant_labels;
    double zeros, missing; /* the shares of a generated table's cells that are so */
    const char *data_hash; /* of the table that was read; absent for generated data */

    /* Of BFGS: how many unknowns the minimised function has. */
    size_t unknowns;

    /* Of the user's function: "score.py:predict", and the absolute path of that file. For
     * "shop.score:predict", the path is the folder that is searched first, and then "/shop.score".
     */
    const char *call_name, *call_file;

    /* Of a watched command: its line with the values masked, and a hash of the whole line. */
    const char *command_line, *command_hash;
};
