/* What the engines for outside libraries share. */
#pragma once

#include "base/os/library.h"
#include "bench/engines/engine.h"

/* Opens the case's library, and gives the file that it really came from. */
const char *outside_open(const struct case_spec *spec, const struct symbol *symbols, size_t count,
                         void *functions, struct error *error);

/* Takes the next NAME=VALUE from a list with spaces between. It writes into the list. */
bool outside_next_parameter(char **list, char **name, char **value);

enum { PARAMETERS_SIZE = 4096 };

/* What each library is told, here and in a reproducer. */
void lightgbm_parameters(char parameters[PARAMETERS_SIZE], const struct case_spec *spec,
                         const struct training *training, const char *device_parameters);
void xgboost_parameters(char parameters[PARAMETERS_SIZE], const struct case_spec *spec,
                        const struct training *training, double mean_target,
                        bool has_old_gpu_support);

/* Sums over a model's trees, as its dump is read. */
struct tree_sizes {
    double trees, leaves, depth;
};

void outside_describe_trees(struct tree_sizes sizes, struct description *used);
