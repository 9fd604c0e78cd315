/* A section is a part of `verify` that runs in a worker of its own, so that a crash costs only that
 * part. */
#pragma once

#include "kernels/checks/context.h"

struct section {
    const char *name;
    check_function *run;
    bool is_on_host;        /* and not on an OpenCL device */
    bool needs_event_times; /* from its queue */
    bool needs_own_cache; /* it runs twice: with an empty kernel cache, and then with a full one */
    bool tests_allocation;
};

/* Ends with a row that has no name. */
extern const struct section sections[];

/* NULL if there is none. */
const struct section *section_find(const char *name, bool is_on_host);
