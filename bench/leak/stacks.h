/* The call stacks that grow, from Memcheck's log. */
#pragma once

#include "reports/result/leak.h"

#include <math.h>
#include <stdio.h>

/* The log shows what changed over so many cycles. */
enum { STACK_CYCLES = 16 };

/* Adds those that grew, largest first. */
void stacks_read(FILE *log, struct leak *leak, struct error *error);
