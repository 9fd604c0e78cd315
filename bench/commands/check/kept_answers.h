/* The answers of a `check` with --call. A baseline names a folder of the store that holds its own.
 * That folder is whole before the baseline is saved, and the old one goes only afterwards. So a
 * kill never leaves a baseline with the answers of another. */
#pragma once

#include "bench/commands/check/store.h"
#include "bench/commands/suite/suite.h"

struct kept_answers {
    const struct store *store;
    const struct result *baseline; /* NULL while one is being recorded */
    const char *folder;            /* of this call's runs, or NULL */
};

/* Before and after the suite's runs. The caller sets the first two members. */
bool kept_answers_start(struct kept_answers *kept, struct suite *suite, struct error *error);
bool kept_answers_gather(const struct kept_answers *kept, struct suite *suite, struct error *error);

void kept_answers_judge(const struct kept_answers *kept, const struct request *request,
                        struct result *standing, struct error *error);

/* Once a new baseline has been saved: keeps this call's answers, and removes all others. */
void kept_answers_replace(struct kept_answers *kept);

/* Removes this call's answers, unless they have been kept. */
void kept_answers_close(struct kept_answers *kept);
