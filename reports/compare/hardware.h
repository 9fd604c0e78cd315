/* Whether two results come from different hardware. Each function gives a whole sentence that says
 * how, or NULL if nothing shows a difference. */
#pragma once

#include "reports/result/result.h"

const char *hardware_other_processor(const struct result *before, const struct result *after);

/* Of one device, as the two results list it. */
const char *hardware_other_gpu(const struct device *before, const struct device *after);
