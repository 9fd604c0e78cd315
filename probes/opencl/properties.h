/* What platforms and devices say of themselves. */
#pragma once

#include "probes/opencl/enumerate.h"
#include "reports/result/result.h"

/* Adds the inventory's platforms and devices to the lists. A query that fails becomes an unknown
 * fact with the reason, and the listing goes on. */
bool opencl_describe(const struct opencl_inventory *inventory, platform_list *platforms,
                     device_list *devices, struct error *error);

bool opencl_has_extension(const fact_list *facts, const char *extension);
