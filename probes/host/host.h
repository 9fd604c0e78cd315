/* The operating system, the CPUs and the memory, as facts. */
#pragma once

#include "reports/result/fact.h"

bool host_probe(const char *root, fact_list *facts, struct error *error);

/* Whether an environment variable is on the allow-list. */
bool host_variable_is_recorded(const char *name);
