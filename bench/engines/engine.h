/* An engine is a trainer of boosted trees: our own reference, an outside library, or a plug-in. One
 * descriptor holds all that treeprobe knows of it. The supervisor reads the first part, to plan
 * cases and to write reproducers. Only a worker calls `open` and what follows it. */
#pragma once

#include "base/os/environment.h"
#include "bench/settings/vocabulary.h"
#include "kernels/gbt/profile.h"
#include "kernels/gbt/table.h"
#include "reports/result/case.h"

/* Beside the tables themselves. */
struct memory_need {
    double host_bytes, device_bytes;
    double largest_buffer_bytes; /* on the device, of those that cannot be split */
};

/* Where an OpenCL device is in the loader's lists. */
struct opencl_place {
    size_t platform, device;
};

/* The engine's share of a reproducer. */
struct engine_reproducer {
    /* Of a Python engine: code that defines train(X, y) and predict(model, X). The rest is for C.
     */
    const char *(*python)(const struct case_spec *spec);
    const char *header, *code; /* the code defines set_up() and cycle(); the header may be NULL */
    const char *argument;      /* what the program's one argument is */
    bool opens_opencl_device;  /* itself, so it needs pick_device() and the loader */

    /* What the code hands to the library, as PARAMETERS. */
    const char *(*parameters)(const struct case_spec *spec, struct opencl_place place);
};

/* A model's outputs, row after row. */
struct predictions {
    double *values; /* for `free` */
    size_t per_row, room;
};

struct engine {
    const char *name;
    bool runs_on_cpu, runs_on_opencl, runs_on_cuda;
    bool runs_in_python;                       /* so its worker is the user's interpreter */
    const char *library_file, *python_package; /* of an outside engine, to look for it by */
    const char *pip_name;                      /* if that is not the package's name */
    struct memory_need (*estimate_memory)(const struct case_spec *spec);
    const struct engine_reproducer *reproducer; /* NULL if its OpenCL calls are recorded instead */

    const struct vocabulary *vocabulary; /* NULL if it takes no --params */

    /* Loads the library only to give its version, as one that fails is never described. May be
     * NULL. */
    const char *(*read_version)(const struct case_spec *spec, struct error *error);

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

    /* Reserves as many outputs a row as the model really has, and fills them with raw scores. */
    bool (*predict)(void *state, const struct table *table, struct predictions *predictions,
                    struct error *error);

    /* Predicts as a program that serves the model would, for the clock alone. May be NULL, and
     * then `predict` is timed. */
    bool (*serve)(void *state, const struct table *table, struct error *error);

    /* Names the device as CPU_DEVICE if that is where the library really trained. */
    bool (*describe)(void *state, struct description *used, struct error *error);

    void (*unload)(void *state);
    void (*close)(void *state);
};

extern const struct engine reference_engine, xgboost_engine, lightgbm_engine, catboost_engine,
    sklearn_engine, plugin_engine;

/* The engines that drive a library of somebody else's. The list ends with NULL. */
extern const struct engine *const outside_engines[];

/* Whether the engine runs on the kind of device that has this id. */
bool engine_can_use(const struct engine *engine, const char *device);

/* Gives room for the outputs of so many rows, or NULL with the error set. */
double *predictions_reserve(struct predictions *predictions, size_t rows, size_t per_row,
                            struct error *error);

/* For a worker: loads a plug-in, and gives `plugin_engine` with that one's name and devices. */
bool plugin_inspect(const char *path, struct engine *engine, struct error *error);

/* NULL, with the names that there are in the error. */
const struct engine *engine_find(const char *name, struct error *error);

/* Whether a word of --engine is the path of a plug-in, and not NAME or NAME=PATH. */
bool engine_word_is_plugin(const char *word);

/* The engine of a case, which may be a plug-in. */
const struct engine *engine_for(const struct case_spec *spec, struct error *error);

bool engine_runs_in_python(const struct case_spec *spec);

/* The path of an outside engine's library: in the active Python or conda environment if it is
 * there, or else its bare name, for the system's search. */
const char *engine_locate(const struct engine *engine, const struct environment *environment);

/* The library that this interpreter has; or NULL. */
const char *engine_locate_in_python(const struct engine *engine, const char *interpreter,
                                    const struct environment *environment);

/* Each is empty or NULL if it is not found. The package is not imported, and may be NULL. */
struct python_places {
    const char *executable, *prefix, *package;
};

struct python_places python_locate(const char *interpreter, const char *package,
                                   const struct environment *environment);
