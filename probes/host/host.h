/* The operating system, the CPUs and the memory, as facts. */
#pragma once

#include "base/os/environment.h"
#include "reports/result/fact.h"

/* Only a worker may call it: see probes/host/topology.h. */
bool host_probe(const char *root, fact_list *facts, struct error *error);

/* Adds a fact for each variable that is on the allow-list. */
void host_add_variables(const struct environment *environment, fact_list *facts,
                        struct error *error);

/* Whether an environment variable is on the allow-list. */
bool host_variable_is_recorded(const char *name);
