/* A moment is one sample of a watched command's processes. These are figures over its moments. */
#pragma once

#include "reports/analysis/timings.h"

/* Of one member, leaving out those where it is unknown. The second is only over the moments inside
 * the libraries, if the command is a Python program that trains or predicts. */
#define MOMENT_SPREAD(watch, member) moments_spread(watch, offsetof(struct moment, member), false)
#define FIT_SPREAD(watch, member) moments_spread(watch, offsetof(struct moment, member), true)
struct spread moments_spread(const struct watch *watch, size_t member_offset, bool in_fits);

/* How many moments FIT_SPREAD rests on. */
size_t moments_in_fits(const struct watch *watch);

/* The mean, over those of them in which the command held memory on a GPU; NaN if it never did. */
double moments_gpu_busy_share(const struct watch *watch, double *seconds);

/* Both are 0 unless it was still rising at the end, and NaN if the run was too short to tell. */
struct memory_growth {
    double bytes, bytes_per_s;
};

/* What is gained while Python imports modules does not count. */
#define MOMENT_GROWTH(watch, member) moments_growth(watch, offsetof(struct moment, member))
struct memory_growth moments_growth(const struct watch *watch, size_t member_offset);

double moments_import_seconds(const struct watch *watch);
