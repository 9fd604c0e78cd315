/* `verify` in parts. Each runs in a worker of its own, so that a crash costs only that part. */
#pragma once

#include "bench/worker/protocol.h"
#include "kernels/checks/context.h"

struct section {
    const char *name;
    check_function *examine;
    enum { ON_HOST, ON_DEVICE, ON_DEVICE_WITH_EVENTS, ON_DEVICE_WITH_OWN_CACHE } place;
};

/* Ends with a row that has no name. */
extern const struct section sections[];

/* For a worker: runs the named section on the job's device, into the result's checks. */
bool section_run(const struct job *job, const char *name, struct result *result,
                 struct error *error);
