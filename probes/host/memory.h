/* How much memory a new worker could use, and what sets that. */
#pragma once

#include "reports/result/fact.h"

struct memory_room {
    double bytes;
    const char *limit; /* in words */
};

struct memory_room memory_room(const char *root);
void memory_probe(const char *root, fact_list *facts, struct error *error);
