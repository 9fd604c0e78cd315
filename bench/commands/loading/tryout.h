/* A tryout imports a library in a fresh Python, and trains a tiny model through it. It is a list of
 * steps for bench/python/treeprobe_tryout.py, one on each line:
 *
 *     try MODULE         imports it, and trains if it is one of the four libraries
 *     also MODULE        the same, if it is installed
 *     import MODULE      these two do what the user's program had done before, and may fail
 *     load FILE
 *     hide MODULE        makes it seem not to be installed
 *     avoid FILE         passes over a file of the user's, for the module that it hides
 *     native FILE        makes `try` load this native file of the package too
 *     swap FILE:OTHER    loads the other native library in place of the first
 *     driver FILE        asks CUDA's driver for its version
 *     folder FOLDER      looks there for a file that would hide a module which was imported
 */
#pragma once

#include "bench/commands/loading/python_script.h"
#include "probes/linker/linker.h"

enum tryout_stage { TRYOUT_START, TRYOUT_IMPORT, TRYOUT_TRAIN, TRYOUT_ESTIMATOR, TRYOUT_DONE };

struct tryout {
    enum tryout_stage stage; /* that it reached */
    struct script_ending ending;
    unsigned failed_steps; /* of those that may fail */

    /* The error is NULL if the process died or hung. */
    const char *error, *error_type;
    text_list packages; /* those in the traceback, the outermost first */
    const char *missing_module;
    bool is_for_other_numpy, is_for_other_cpu;
    struct load_attempt native; /* its library is NULL unless one was being loaded */

    text_list shadows; /* the user's files that a failed tryout imported in place of modules */

    /* From `avoid` or `folder`: a file of the user's, and the module that it hides. A tryout that
     * passed has imported that module. It is fatal if that is the library itself. */
    const char *shadow, *shadowed;
    bool is_shadow_fatal;

    /* The first is 12 for any CUDA 12, and the second 12020 for 12.2. Each is 0 for none, and NaN
     * if it is not known. */
    double built_for_cuda, driver_cuda;
};

/* `tryout_free` follows. */
struct tryout tryout_run(const struct python_setup *setup, const char *steps, struct error *error);
void tryout_free(struct tryout *tryout);

/* The two halves of `tryout_run`. Tryouts that run at once need different numbers. */
struct running_script tryout_start(const struct python_setup *setup, const char *steps,
                                   size_t number, struct error *error);
struct tryout tryout_finish(struct running_script script, size_t number, struct error *error);

/* A step with that verb for each of the arguments. */
const char *tryout_steps(const char *verb, const text_list *arguments);

bool tryout_passed(const struct tryout *tryout);
