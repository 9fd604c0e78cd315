/* The interpreter and the packages of a watched command. Its processes may run several Pythons, as
 * under `conda run`. The one that counts is the one that trains, or else that of the active
 * environment, or else the last to end. */
#pragma once

#include "base/os/environment.h"
#include "reports/result/fact.h"

struct python_facts {
    fact_list facts;
    int rank; /* of their interpreter */
};

/* Takes in the KEY=VALUE lines of one process, which had this environment from us. */
void python_facts_add(struct python_facts *known, const char *lines, bool has_calls,
                      const struct environment *environment, struct error *error);

/* Adds those that `facts` lacks. */
void python_facts_give(const struct python_facts *known, fact_list *facts, struct error *error);
