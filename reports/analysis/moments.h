/* A moment is one sample of a watched command's processes. These are figures over all of its
 * moments. */
#pragma once

#include "reports/analysis/timings.h"

/* Of one member, leaving out those where it is unknown. */
#define MOMENT_SPREAD(watch, member) moments_spread(watch, offsetof(struct moment, member))
struct spread moments_spread(const struct watch *watch, size_t member_offset);

/* The mean, over the moments in which the command held memory on a GPU; NaN if it never did. */
double moments_gpu_busy_share(const struct watch *watch, double *seconds);
