/* The extra cases share a fixed time. They take their samples in turns, and a case whose worker
 * would use up that time is stopped. Being stopped is not a fault. */
#pragma once

#include "bench/commands/suite/suite.h"

/* `deadline` is a time of `clock_seconds`. A case that gets no sample by then is skipped. */
bool sample_extra_cases(struct suite *suite, double deadline, struct error *error);
