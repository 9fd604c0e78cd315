/* A Python engine drives a library that has no C interface for training, so its worker is the
 * user's interpreter. The settings are chosen in C, as for any outside engine, and
 * bench/python/treeprobe_engine.py makes the calls. This is what those engines share. */
#pragma once

#include "bench/engines/outside.h"

struct python_engine {
    struct case_spec spec;
    json_t *library;      /* its version and its folder */
    json_t *settings;     /* of the training that is loaded */
    const char *gpu_name; /* set if the case is on CUDA */
    double gpu_free_bytes;
};

extern const struct vocabulary catboost_vocabulary, sklearn_vocabulary;

/* For the members of `struct engine`. The state is a `struct python_engine`. */
const char *python_engine_read_version(const struct case_spec *spec, struct error *error);
void *python_engine_open(const struct case_spec *spec, struct gbt_profile *profile,
                         struct error *error);
bool python_engine_takes_all_rounds(void *state);
bool python_engine_boost(void *state, unsigned rounds, struct error *error);
bool python_engine_predict(void *state, const struct table *table, struct predictions *predictions,
                           struct error *error);
bool python_engine_serve(void *state, const struct table *table, struct error *error);
bool python_engine_describe(void *state, struct description *used, struct error *error);
void python_engine_unload(void *state);
void python_engine_close(void *state);

/* Takes over the settings. The library also gets the NAME=VALUE words of `unshown`, unless the
 * settings have those names. They only suit it to a worker, so nobody should paste them. */
bool python_engine_load(struct python_engine *self, const struct table *table, json_t *settings,
                        const char *unshown, struct error *error);

/* Neither library limits a leaf's hessians. This many rows have the minimum child weight in the
 * first round. */
unsigned python_engine_least_leaf_rows(const struct training *training);

/* The interpreter, with NumPy, SciPy, pandas and one library. */
enum { PYTHON_ENGINE_BYTES = 200 << 20 };
