/* A step is one environment or version among those that `bisect` searches. The search only judges
 * steps. How one is set up and run depends on the command after "--", so a runner does that. */
#pragma once

#include "reports/result/result.h"

struct step {
    struct tried_step tried;
    struct result result; /* of its latest run */
};

typedef LIST(struct step) step_list;

struct step_runner {
    void *context;
    double threshold;
    bool counts_warnings; /* as faults */
    bool is_timed;        /* its times mean something only against another step's */
    bool is_replay;       /* its verdict is a finding, and not the case that it ran */

    /* Both fill the step's result, and say whether they did. If the step cannot run, it is marked
     * as skipped. The error is set only if the search cannot go on.
     *
     * The first runs the step by itself. A timed command then takes only one sample. The second
     * times it against `first` in pairs, and fills `comparison`, which needs `result_free`. */
    bool (*run)(void *context, struct step *step, struct error *error);
    bool (*time)(void *context, struct step *step, const struct step *first, double threshold,
                 struct result *comparison, struct error *error);

    /* The step will not be run again, so what was installed for it may go. */
    void (*put_away)(void *context, const struct step *step);
};

/* The failure of the user's file before its function was called, or NULL. */
const struct status *step_failed_set_up(const struct step *step);

bool step_has_tried_nothing(const struct step *step);
