/* Other programs on a GPU take their share of its time, so they spoil the times of its cases. */
#pragma once

#include "reports/result/result.h"

/* Adds a finding for each GPU that other programs kept busy while its cases ran. */
void find_gpu_load(struct result *result, struct error *error);
