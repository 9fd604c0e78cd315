/* The plan of a burn-in gives each device a training whose model hash is known, and its share of
 * the host's memory. */
#pragma once

#include "bench/commands/suite/suite.h"
#include "probes/host/memory.h"

/* The job for one of the suite's backends. `room` is that of the host, before any has started. */
struct job burn_in_job_for(const struct suite *suite, const struct case_spec *backend,
                           struct memory_room room);
