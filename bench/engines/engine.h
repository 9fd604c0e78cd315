/* A trainer, as the benchmark and the leak check drive it. Only workers open one. */
#pragma once

#include "kernels/gbt/profile.h"
#include "kernels/gbt/table.h"
#include "reports/result/case.h"

struct engine {
    const char *name;
    bool runs_on_opencl, runs_on_cuda;
    bool needs_device;                         /* it cannot run on the CPU */
    const char *library_file, *python_package; /* of an outside engine, to look for it by */

    /* Gives the state that the others take. `profile` is NULL unless it is to be filled. */
    void *(*open)(const struct case_spec *spec, struct gbt_profile *profile, struct error *error);

    /* Compiles kernels. May be NULL. */
    bool (*build)(void *state, struct error *error);

    /* Whether `boost` must be called just once, with all rounds. May be NULL, for no. */
    bool (*takes_all_rounds)(void *state);

    /* Does all that comes before the first round. `unload` follows, even after a failure. */
    bool (*load)(void *state, const struct table *table, const struct training *training,
                 struct error *error);

    /* Returns when the rounds are really done, on the device too. */
    bool (*boost)(void *state, unsigned rounds, struct error *error);

    /* One value a row: the target, or its log-odds. */
    bool (*predict)(void *state, const struct table *table, double *outputs, struct error *error);

    /* Names the device as CPU_DEVICE if that is where the library really trained. */
    bool (*describe)(void *state, struct description *used, struct error *error);

    void (*unload)(void *state);
    void (*close)(void *state);
};

extern const struct engine reference_engine, xgboost_engine, lightgbm_engine, plugin_engine;

/* NULL, with the names that there are in the error. */
const struct engine *engine_find(const char *name, struct error *error);

/* Whether a word of --engine is the path of a plug-in, and not NAME or NAME=PATH. */
bool engine_word_is_plugin(const char *word);

/* The engine of a case, which may be a plug-in. */
const struct engine *engine_for(const struct case_spec *spec, struct error *error);

/* The path of an outside engine's library: in the active Python or conda environment if it is
 * there, or else its bare name, for the system's search. */
const char *engine_locate(const struct engine *engine);
