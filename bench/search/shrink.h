/* Shrinking makes a fault's case smaller for as long as the fault still shows. */
#pragma once

#include "bench/search/sighting.h"

/* Runs a fault's case. It fails only if the search cannot go on. */
struct fault_runner {
    bool (*run)(void *context, const struct fault *fault, struct sighting *seen,
                struct error *error);
    void *context;
};

/* It begins no attempt that would end after the deadline, if that took as long as the last. */
bool fault_shrink(struct fault *fault, struct fault_runner runner, double attempt_s,
                  double deadline, struct error *error);
