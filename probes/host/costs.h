/* What the operating system charges for its two commonest services. These are what kernel updates
 * and new mitigations change. Each gives the mean of many, in seconds, or NaN. */
#pragma once

double costs_time_system_call(void);
double costs_time_page_fault(void);
