/* A rerun runs a fault again on this machine, for `bundle` and `replay`. */
#pragma once

#include "bench/commands/suite/suite.h"
#include "bench/search/sighting.h"

struct rerun {
    struct request request;
    const char *engine_word, *device_word;
    struct suite suite;
    struct case_spec backend; /* the fault's engine and device, as they are here */
    bool has_bundled_table;   /* which is the fault's own, even if it now reads differently */
    const char *obstacle;     /* why it cannot be run here */
};

/* After this, the caller may change the suite's environment. `rerun_close` follows, even after a
 * failure. */
bool rerun_open(struct rerun *rerun, const char *command, const struct request *asked,
                struct error *error);

/* Probes the machine, and finds the engine and the device. The library, the parameters, the
 * variables, the Python code and the interpreter that `fault` and `origin` name are used only if
 * the user has given --trust. */
bool rerun_prepare(struct rerun *rerun, const struct fault *fault, const struct result *origin,
                   struct error *error);
void rerun_close(struct rerun *rerun);

/* The fault's case, on this machine's engine and device. */
struct case_spec rerun_spec(const struct rerun *rerun, const struct fault *fault);

/* Fails only if no worker can be started, or on a signal. */
bool rerun_fault(struct rerun *rerun, const struct fault *fault, struct sighting *seen,
                 struct error *error);

/* The version of the library that the case names, as a worker finds it; or NULL. */
const char *suite_engine_version(struct suite *suite, const struct case_spec *spec,
                                 struct error *error);

/* Makes the fault's case smaller for as long as it still shows, until the deadline. */
bool rerun_shrink(struct rerun *rerun, struct fault *fault, double attempt_s, double deadline,
                  struct error *error);
