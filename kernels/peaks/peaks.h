/* The most that a device or the host can do. All is timed by the wall clock, best of several. */
#pragma once

#include "kernels/checks/context.h"

check_function measure_device_peaks, measure_device_bandwidth, measure_build_time;
check_function measure_host_costs, measure_host_bandwidth;
