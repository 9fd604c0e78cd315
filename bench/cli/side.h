/* A side is one of the environments that `ab` or `bisect` set against each other. It is written as
 * variables, and then perhaps flags of its own: 'VIRTUAL_ENV=new OMP_NUM_THREADS=4 --depth 8'. */
#pragma once

#include "bench/commands/suite/suite.h"

struct side {
    const char *flag;    /* that gave it, for messages */
    text_list variables; /* NAME=VALUE words */
    text_list own_flags; /* the words after them */
    const char *prefix;  /* the absolute path of the Python environment that it names, or NULL */
};

/* Splits and expands the text as a shell would, in a worker of the suite. NULL is a side that
 * changes nothing. A VIRTUAL_ENV or CONDA_PREFIX that is no environment is ERROR_USAGE. `side_free`
 * follows, even after a failure. */
bool side_read(struct suite *suite, const char *flag, const char *text, struct side *side,
               struct error *error);
void side_free(struct side *side);

/* Sets its variables, and activates its Python environment in place of any other. */
bool side_apply(const struct side *side, struct environment *environment, struct error *error);

/* Adds the common options that the side does not give itself, then its own flags, then any "--"
 * with what follows that in `common`, and then NULL. */
bool side_merge_arguments(const struct side *side, const char *const *common, text_list *arguments,
                          struct error *error);

/* The names of its variables and flags. Their values are left out, as they may be secrets. */
const char *side_names(const struct side *side);
