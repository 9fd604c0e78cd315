/* A free-threaded Python keeps its objects in a mimalloc of its own, which no counter can read. So
 * each block that it takes from there gets a twin of the same size from malloc, which is freed with
 * it. The heap's counters, the ledger and Valgrind then see what they see in any other Python. */
#pragma once

#include "base/error.h"

/* Call it once, before any of the user's code. It does nothing in a Python that uses malloc. */
bool python_heap_mirror(struct error *error);
