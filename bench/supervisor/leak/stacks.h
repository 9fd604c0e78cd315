/* A growing stack is a chain of calls whose blocks pile up from cycle to cycle. These are read from
 * the log of Valgrind's Memcheck. */
#pragma once

#include "reports/result/leak.h"

#include <math.h>

/* Adds those that grew, largest first. */
void stacks_read(const char *log, struct leak *leak, struct error *error);
