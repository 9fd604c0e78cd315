/* A result as text for a terminal, in colour where that is welcome. */
#pragma once

#include "reports/result/result.h"

#include <stdio.h>

enum machine_detail { MACHINE_OVERVIEW, MACHINE_FACTS, MACHINE_ALL_FACTS };

/* The result as text. It ends with the findings and what to do about them. */
bool terminal_write(const struct result *result, enum machine_detail detail, FILE *out,
                    struct error *error);
