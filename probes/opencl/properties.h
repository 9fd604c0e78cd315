/* A property is one thing that an OpenCL platform or device reports about itself, such as its name
 * or its memory size. Each property becomes a fact in the result. */
#pragma once

#include "probes/opencl/enumerate.h"
#include "reports/result/result.h"

/* Adds the inventory's platforms and devices to the lists. A query that fails becomes an unknown
 * fact with the reason, and the listing goes on. */
bool opencl_describe(const struct opencl_inventory *inventory, platform_list *platforms,
                     device_list *devices, struct error *error);

bool opencl_has_extension(const fact_list *facts, const char *extension);
