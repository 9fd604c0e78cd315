/* The steps of `bisect` as the command line gives them, and how the command after "--" is run in
 * one of them. */
#pragma once

#include "bench/cli/command.h"
#include "bench/cli/side.h"
#include "bench/commands/bisect/pip.h"
#include "bench/commands/bisect/step.h"

struct step_setup {
    struct side side;
    const char *release; /* the folder that pip has filled, or NULL */
};

struct steps {
    struct suite *suite;
    const struct command *command; /* the one after "--" */
    struct request request;        /* its request, without any step's own flags */
    step_list all;
    LIST(struct step_setup) setups; /* one for each step */
    struct pip pip;
    size_t runs, refusals; /* a refusal is a run that ended as bad usage */
};

/* Parses the options of the command after "--". `request_free` follows, even after a failure. */
bool steps_parse(const struct command *command, const char *const *arguments,
                 struct request *request, struct error *error);

/* The same with a side's own flags. `arguments` needs to be freed too. */
bool steps_parse_with(const struct steps *steps, const struct side *side, text_list *arguments,
                      struct request *request, struct error *error);

struct step_runner steps_runner(struct steps *steps);
