/* A trial runs work that has failed once more, with other variables, and keeps nothing of it. A
 * change counts as the cure only if the work passes with it, and then fails again without it.
 *
 * The functions here only set the error on failure. */
#pragma once

#include "bench/commands/suite/suite.h"

struct trial {
    struct suite *suite;
    const struct case_spec *backend; /* NULL for a listing of devices */

    /* Runs the work in that environment, and gives its outcome. */
    enum outcome (*run)(const struct trial *trial, const struct environment *environment,
                        struct error *error);
    const void *work; /* for `run` */
};

enum trial_answer {
    TRIAL_UNCLEAR, /* the work could not be run */
    TRIAL_FAILS_TOO,
    TRIAL_CURES,
    TRIAL_NEEDS_NO_CURE, /* the work passed without the change too */
};

/* The change is that each of the variables names an empty, writable folder. */
enum trial_answer trial_in_scratch(const struct trial *trial, const text_list *variables,
                                   struct error *error);

/* Moves HOME and the kernel caches that cannot be written, if there are any. The notes have a
 * remedy if that cures the failure, and are empty otherwise. */
struct trial_notes trial_with_writable_folders(const struct trial *trial, struct error *error);
