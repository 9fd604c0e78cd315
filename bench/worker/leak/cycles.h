/* A cycle is what a loop of the leak check does again and again, such as one whole training. */
#pragma once

#include "base/os/thread.h"
#include "bench/worker/common/session.h"
#include "probes/opencl/session.h"

/* Threads that have each trained once, and wait until the loop ends. */
struct live_threads {
    struct thread threads[LEAST_CYCLES];
    size_t count;
    struct semaphore has_trained, may_end;
    struct error *error; /* of the one that trains */
};

/* What the cycles of one worker share: an engine, or else a bare OpenCL session. */
struct loop_state {
    const struct job *job;
    struct session session;
    struct opencl_session opencl;
    cl_program program;
    cl_kernel kernel;
    cl_mem buffer;
    struct live_threads live;
    double heap_with_model; /* at the latest training, if the loop has whole ones */
};

typedef bool loop_step(struct loop_state *state, struct error *error);

struct loop_steps {
    loop_step *begin, *cycle;
};

const struct loop_steps *loop_steps_of(const struct job *job);

/* It follows `begin`, even after a failure. */
void loop_state_close(struct loop_state *state);

/* bare_calls.c */
loop_step bare_begin, bare_buffer, bare_event, bare_kernel, bare_queue, bare_build,
    bare_program_first, bare_context;
