/* Holds every reference run to one model for its task. */
#pragma once

#include "bench/run/suite.h"

struct ruling {
    struct case_spec task;
    const char *hash;
    bool confirmed; /* by the portable loops, after a disagreement */
};

typedef LIST(struct ruling) ruling_list;

/* Checks the model hash that a case has just been given. A case that is wrong loses its times,
 * and that may turn out to be an earlier one. */
bool referee_check(struct suite *suite, ruling_list *rulings, struct bench_case *newest,
                   struct error *error);
