/* The steps of `bisect`, and how the command after "--" is run in one of them. */
#pragma once

#include "bench/cli/command.h"
#include "bench/cli/side.h"
#include "bench/supervisor/bisect/pip.h"

struct step {
    struct tried_step tried;
    struct side side;
    const char *release;  /* the folder that pip has filled, or NULL */
    struct result result; /* of its latest run */
};

struct steps {
    struct suite *suite;
    const struct command *command; /* the one after "--" */
    struct request request;        /* its request, without any step's own flags */
    LIST(struct step) all;
    struct pip pip;
    size_t runs, refusals; /* a refusal is a run that ended as bad usage */
};

/* Parses the command after "--". `request_free` follows, even after a failure. */
bool steps_parse_command(const struct request *outer, const struct command **command,
                         struct request *request, struct error *error);

/* Refuses what is wrong with any step, before one is run. `steps_close` follows in any case. */
bool steps_open(struct steps *steps, struct suite *suite, struct error *error);
void steps_close(struct steps *steps);

/* Whether the command gives times, which mean something only against another step's. */
bool steps_are_timed(const struct steps *steps);

/* Both fill the step's result, and say whether they did. If the step cannot run, it is marked as
 * skipped. The error is set only if the search cannot go on.
 *
 * The first runs the step by itself. A timed command then takes only one sample. The second times
 * it against `first` in pairs, and fills `comparison`, which needs `result_free` in any case. */
bool step_run(struct steps *steps, struct step *step, struct error *error);
bool step_time(struct steps *steps, struct step *step, const struct step *first, double threshold,
               struct result *comparison, struct error *error);

/* Removes the step's release, as they can be large. */
void step_uninstall(struct step *step);
