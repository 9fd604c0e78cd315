/* An outside engine drives somebody else's library through its C interface. This is what those
 * engines share. */
#pragma once

#include "base/os/library.h"
#include "bench/engines/engine.h"

/* Opens the case's library, and gives the file that it really came from. */
const char *outside_open(const struct case_spec *spec, const struct symbol *symbols, size_t count,
                         void *functions, struct error *error);

/* A library's use is not ours to know. This is about what XGBoost and LightGBM take. */
struct memory_need outside_estimate_memory(const struct case_spec *spec);

/* The library's name for one of our parameters. A table of them ends with a row that has none. */
struct parameter_name {
    const char *name;
    size_t offset; /* of the parameter in a spec */
};

#define IN_SPEC(member) offsetof(struct case_spec, member)

/* NAME=VALUE words with spaces between, one for each row. */
const char *outside_name_parameters(const struct parameter_name *names,
                                    const struct case_spec *spec);

extern const struct vocabulary xgboost_vocabulary, lightgbm_vocabulary;

/* A new object with all that the library gets. The user's settings come first, and count. Then come
 * the NAME=VALUE words that every case needs, and those of the matched work unless --params has
 * replaced that. */
json_t *outside_settings(const struct vocabulary *vocabulary, const struct case_spec *spec,
                         const char *needed, const char *matched);

/* Sums over a model's trees, as its dump is read. */
struct tree_sizes {
    double trees, leaves, depth;
};

void outside_describe_trees(struct tree_sizes sizes, struct description *used);
