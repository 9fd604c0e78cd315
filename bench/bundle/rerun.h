/* Runs a fault again on this machine, for `bundle` and `replay`. */
#pragma once

#include "bench/bundle/fault.h"
#include "bench/run/referee.h"

struct rerun {
    struct request request;
    const char *engine_word, *device_word;
    struct suite suite;
    ruling_list rulings;
    struct case_spec runner; /* the fault's engine and device, as they are here */
    const char *obstacle;    /* why it cannot be run here */
};

struct sighting_of_fault {
    enum { FAULT_IS_ABSENT, FAULT_IS_THERE, FAULT_IS_UNCLEAR } verdict;
    const char *text;
    struct status status;
    double figure;
};

/* Probes the machine, and finds the engine and the device. The library, the parameters and the
 * variables that `fault` and `origin` name are used only if the user has given --trust.
 * `rerun_close` follows, even after a failure. */
bool rerun_open(struct rerun *rerun, const char *command, const struct request *asked,
                const struct fault *fault, const struct result *origin, struct error *error);
void rerun_close(struct rerun *rerun);

/* The fault's case, on this machine's engine and device. */
struct case_spec rerun_spec(const struct rerun *rerun, const struct fault *fault);

/* Fails only if no worker can be started, or on a signal. */
bool rerun_fault(struct rerun *rerun, const struct fault *fault, struct sighting_of_fault *seen,
                 struct error *error);

/* shrink.c: makes the fault's case smaller for as long as it still shows, until the deadline. */
bool rerun_shrink(struct rerun *rerun, struct fault *fault, double trial_s, double deadline,
                  struct error *error);
