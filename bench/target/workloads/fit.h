/* Whether a case fits in memory, worked out before it is tried. */
#pragma once

#include "probes/host/memory.h"
#include "reports/result/result.h"

/* Why the case cannot fit, with the numbers; or NULL. `room` is that of the host. */
const char *fit_objection(const struct result *result, const struct case_spec *spec,
                          struct memory_room room);

/* The largest size, such as the rows, at which a case on the CPU fits in so much memory. */
size_t fit_largest_size(const struct case_spec *spec, double bytes);
