/* Runs one job in a fresh process of this executable, and says how it ended. */
#pragma once

#include "bench/worker/protocol.h"

struct supervision {
    double timeout_s; /* how long the worker may stay silent */
    const char *const
        *wrapper; /* a program and its flags to run the worker under; ends with NULL */
    const char *const *environment; /* NAME=VALUE settings over our own; ends with NULL */
    void (*tick)(void *context);    /* called a few times a second */
    void *context;
};

struct report {
    struct status status;
    struct result reply; /* for `result_free`; it may be there even after a crash at exit */
};

/* From now on, Ctrl-C and its like end the running worker and are only noted. */
void supervisor_catch_signals(void);

/* The signal that asked us to stop, or 0. */
int supervisor_stop_signal(void);

/* Why a process that died of this signal failed. */
const char *supervisor_describe_signal(int number);

/* A worker that fails is data, in `report`. This fails only if none can be started, or on a signal.
 */
bool supervise(const struct job *job, const struct supervision *supervision, struct report *report,
               struct error *error);
