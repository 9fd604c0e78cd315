/* The environment that work runs in: its variables, and its Python with that Python's packages. The
 * interpreter is, in order:
 *
 *   1. the one that a side or --python names;
 *   2. that of the environment into which pip has installed treeprobe;
 *   3. the first on the path, which is that of an activated environment. */
#pragma once

#include "bench/engines/engine.h"
#include "bench/environment/side.h"
#include "reports/result/fact.h"

struct work_environment {
    struct environment variables; /* what workers and helper programs get */
    const char *python;           /* if the user has named one */
    const struct side *side;      /* that it was made from, or NULL */
};

/* Our own environment, as the side changes it. The side and `python` may be NULL.
 * `work_environment_close` follows, even after a failure. */
bool work_environment_open(struct work_environment *environment, const struct side *side,
                           const char *python, struct error *error);
void work_environment_close(struct work_environment *environment);

/* A path, or a name to look up on the environment's PATH. */
const char *work_environment_python(const struct work_environment *environment);

/* As `engine_locate`, for that Python. NULL if the user has named one that lacks the library. */
const char *work_environment_library(const struct work_environment *environment,
                                     const struct engine *engine);

/* Fails if a run's facts show another Python than the side asked for. */
bool work_environment_was_used(const struct work_environment *environment, const fact_list *facts,
                               struct error *error);

/* Whether the interpreter belongs to the environment in that folder, which may be NULL. */
bool python_lies_in(const char *executable, const char *prefix);
