/* The treeprobe plug-in interface, for C and C++. MIT licence.
 *
 * A plug-in is a shared library that wraps a trainer, for `treeprobe bench --engine ./mine.so` and
 * `treeprobe leak --engine ./mine.so`. It defines the function at the end of this file.
 *
 * Calls come one at a time, but not always from the same thread, in this order:
 *
 *     open (load boost* predict* unload)* close
 *
 * Later versions only add members at the ends of these structs, and every later treeprobe runs a
 * plug-in that was built with an earlier header. Version 2 added multiclass training. */
#ifndef TREEPROBE_PLUGIN_H
#define TREEPROBE_PLUGIN_H

#include <stddef.h>

#ifdef __cplusplus
extern "C" {
#endif

#define TREEPROBE_PLUGIN_VERSION 2

/* The size of each `message`, where a call that fails says why. */
#define TREEPROBE_MESSAGE_SIZE 512

enum treeprobe_flags {
    TREEPROBE_RUNS_ON_CPU = 1,
    TREEPROBE_RUNS_ON_OPENCL = 2,
    TREEPROBE_RUNS_ON_CUDA = 4,
    TREEPROBE_ALL_ROUNDS_AT_ONCE = 8, /* `boost` is called once for each `load`, with all rounds */
    TREEPROBE_TRAINS_MULTICLASS = 16  /* without it, multiclass cases are skipped */
};

enum treeprobe_status {
    TREEPROBE_OK = 0,
    TREEPROBE_FAILED = 1,     /* the case is a fault */
    TREEPROBE_UNSUPPORTED = 2 /* the case is skipped */
};

struct treeprobe_setup {
    const char *device;     /* "cpu", "cuda" (the first visible device), or an OpenCL device's id */
    void *opencl_platform;  /* its cl_platform_id, or NULL */
    void *opencl_device;    /* its cl_device_id, or NULL */
    unsigned threads;       /* to use on the host */
    const char *parameters; /* the user's NAME=VALUE words, with spaces between; may be "" */
};

/* Row after row. A missing value is NaN. The arrays stay valid until `close`. */
struct treeprobe_table {
    size_t rows, columns;
    const float *values;
    const float *targets; /* a class is a whole number from 0 */
};

struct treeprobe_training {
    int is_binary; /* log loss on two classes; squared error if both this and `classes` are 0 */
    unsigned trees, depth, bins, seed; /* `trees` counts rounds */
    double rate, l2, min_child_weight;

    /* 2 to 64 for softmax, and otherwise 0. A round then grows a tree for each class. The three
     * numbers above are meant for the hessian 2 p (1 - p); halve them if yours is p (1 - p). */
    unsigned classes;
};

struct treeprobe_plugin {
    unsigned version; /* TREEPROBE_PLUGIN_VERSION */
    const char *name; /* up to 32 of a-z, 0-9, - and _. It names the engine in results. */
    const char *library_version; /* may be NULL */
    unsigned flags;

    /* Sets the state that the other calls get. `close` follows only if this succeeds. */
    enum treeprobe_status (*open)(const struct treeprobe_setup *setup, void **state, char *message);

    /* Does all that comes before the first round. `unload` follows, even after a failure. */
    enum treeprobe_status (*load)(void *state, const struct treeprobe_table *table,
                                  const struct treeprobe_training *training, char *message);

    /* Adds so many rounds, and returns when the device has finished too. */
    enum treeprobe_status (*boost)(void *state, unsigned rounds, char *message);

    /* One output a row: the target, or the log-odds of class 1. With `classes` there are that many
     * a row, side by side: the scores before softmax, or the logarithms of the probabilities. */
    enum treeprobe_status (*predict)(void *state, const struct treeprobe_table *table,
                                     double *outputs, char *message);

    /* Frees the model, and all that `load` made. */
    void (*unload)(void *state);
    void (*close)(void *state);
};

#ifdef _WIN32
#define TREEPROBE_EXPORT __declspec(dllexport)
#else
#define TREEPROBE_EXPORT __attribute__((visibility("default")))
#endif

/* `host_version` is the newest version that the calling treeprobe knows. */
TREEPROBE_EXPORT const struct treeprobe_plugin *treeprobe_plugin_entry(unsigned host_version);

#ifdef __cplusplus
}
#endif

#endif
