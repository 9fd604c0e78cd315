/* The operating system's version, and those of its settings that bear on speed, as facts. */
#pragma once

#include "reports/result/fact.h"

/* Only sets the error on failure. */
void system_facts_probe(const char *root, fact_list *facts, struct error *error);
