/* A release is one version of a package, installed for one step of `bisect`. It lies in a scratch
 * folder that comes first on PYTHONPATH, so the user's environment supplies all else and stays as
 * it is. */
#pragma once

#include "base/os/environment.h"
#include "reports/result/result.h"

struct pip {
    text_list command;   /* the words that start pip for the interpreter */
    const char *scratch; /* holds every release, and the bytecode of all that is imported */
};

/* Adds NAME==V1, NAME==V2 and so on for the text NAME==V1,V2,... Fails for any other text. */
bool pip_read_requirements(const char *text, text_list *requirements, struct error *error);

/* Fails if there is no pip for the interpreter. `pip_close` follows, even after a failure. */
bool pip_open(struct pip *pip, const char *python, const struct environment *environment,
              struct error *error);

void pip_close(struct pip *pip);

/* Gives the release's folder, or NULL with pip's reason in the error. */
const char *pip_install(const struct pip *pip, const char *requirement,
                        const struct environment *environment, struct error *error);

/* Adds the NAME=VALUE words that make Python and the engines take the release. */
void pip_add_variables(const struct pip *pip, const char *folder,
                       const struct environment *environment, text_list *variables,
                       struct error *error);

/* Whether the run that gave the result imported the release, or trained with a library of it. */
bool pip_was_used(const struct pip *pip, const char *folder, const struct result *result);
