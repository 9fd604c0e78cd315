/* What the vendor's page says of where a leak is. */
#pragma once

#include "bench/search/fault.h"

#include <stdio.h>

/* Writes nothing for another kind of fault, or a result without stacks. */
void leak_page_write(FILE *out, const struct result *result, const struct fault *fault);
