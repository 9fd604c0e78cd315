/* A growing stack is a chain of calls whose blocks pile up from cycle to cycle. These are read from
 * the log of Valgrind's Memcheck. */
#pragma once

#include "reports/result/leak.h"

#include <math.h>

/* Those that grew, largest first, take the place of the recorded stacks of the same loop's heap:
 * they are the same calls, with source lines. */
void stacks_read(const char *log, struct leak *leak, struct error *error);
