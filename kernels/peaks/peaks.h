/* A peak is the best that a device or the host can do at one simple task, such as multiply-adds or
 * reading memory. Peaks are timed by the wall clock, as the best of several tries, and recorded as
 * checks whose ids start with "peak.". */
#pragma once

#include "kernels/checks/context.h"

check_function measure_device_peaks, measure_device_bandwidth, measure_build_time;
check_function measure_host_costs, measure_host_bandwidth;
