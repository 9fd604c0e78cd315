/* Private temporary folders. */
#pragma once

#include "reports/result/error.h"

const char *scratch_make(struct error *error);

/* With all that is in it. Takes NULL. */
void scratch_remove(const char *folder);
