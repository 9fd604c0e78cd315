/* Other programs on a GPU take their share of its time, so they spoil the times of its cases. */
#pragma once

#include "reports/result/result.h"

/* Whether other programs kept the GPU busy during this case, or during any on this device. */
bool gpu_was_shared(const struct bench_case *item);
bool gpu_was_ever_shared(const struct result *result, const char *device);

/* Adds a finding for each GPU that other programs kept busy while its cases ran. */
void find_gpu_load(struct result *result, struct error *error);
