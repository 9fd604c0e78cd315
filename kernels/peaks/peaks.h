/* The most that a device or the host can do. All is timed by the wall clock, best of several. */
#pragma once

#include "kernels/checks/exam.h"

examiner measure_device_peaks, measure_device_bandwidth, measure_build_time;
examiner measure_host_costs, measure_host_bandwidth;
