/* What a loop does in each cycle. */
#pragma once

#include "bench/worker/trial.h"
#include "probes/opencl/session.h"

/* What the cycles of one worker share: an engine, or else a bare OpenCL session. */
struct rig {
    const struct job *job;
    struct trial trial;
    struct opencl_session session;
    cl_program program;
    cl_kernel kernel;
    cl_mem buffer;
    double heap_with_model; /* at the latest training, if the routine has whole ones */
};

typedef bool rig_step(struct rig *rig, struct error *error);

struct routine {
    const char *name;
    enum loop_kind kind;
    rig_step *begin, *cycle;
};

/* The main one first, and the others in the order in which they are run. Ends with a row that has
 * no name. */
extern const struct routine routines[];

/* NULL, with the names that there are in the error. */
const struct routine *routine_find(const char *name, struct error *error);

/* Whether the loop of this name, which may be NULL, trains the case on constant labels. */
bool routine_has_constant_labels(const char *name, const struct case_spec *spec);

/* It follows `begin`, even after a failure. */
void rig_close(struct rig *rig);

/* bare_calls.c */
rig_step bare_begin, bare_buffer, bare_event, bare_kernel, bare_queue, bare_build, bare_context;
