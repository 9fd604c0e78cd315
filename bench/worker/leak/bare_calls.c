/* The loops of bare calls. Each makes, uses and releases one kind of OpenCL object, with no engine.
 */
#include "bench/worker/common/announce.h"
#include "bench/worker/leak/cycles.h"

enum { BUFFER_BYTES = 256 << 10 };

static const char *const sources[] = {
    "kernel void mark(global uint *out)\n{\n    out[get_global_id(0)] = 1;\n}\n", NULL};

static cl_kernel make_kernel(struct loop_state *state, cl_program program, struct error *error)
{
    return opencl_kernel(program, "mark", OPENCL_ARGUMENTS(OPENCL_BUFFER(state->buffer)), error);
}

static bool launch(struct opencl_session *session, cl_kernel kernel, struct error *error)
{
    double seconds = 0;
    return opencl_launch(session,
                         (struct opencl_launch){
                             .kernel = kernel, .groups = 1, .group_size = 1, .seconds = &seconds},
                         error) &&
           opencl_finish(session, error);
}

bool bare_begin(struct loop_state *state, struct error *error)
{
    worker_announce(PHASE_START_UP);
    if (!opencl_open(&state->opencl, state->job->spec.device, false, error))
        return false;
    worker_announce(PHASE_BUILD);
    state->program = opencl_build(&state->opencl, sources, "", error);
    state->buffer = state->program ? opencl_buffer(&state->opencl, BUFFER_BYTES, error) : NULL;
    state->kernel = state->buffer ? make_kernel(state, state->program, error) : NULL;
    return state->kernel && launch(&state->opencl, state->kernel, error);
}

/* It is written to, as drivers put off allocating until then. */
bool bare_buffer(struct loop_state *state, struct error *error)
{
    static char zeros[BUFFER_BYTES];
    cl_mem buffer = opencl_buffer(&state->opencl, BUFFER_BYTES, error);
    bool ok = buffer && opencl_write(&state->opencl, buffer, 0, BUFFER_BYTES, zeros, error);
    opencl_release_buffer(buffer);
    return ok;
}

bool bare_event(struct loop_state *state, struct error *error)
{
    state->opencl.profiling = true; /* which makes a launch ask for its event */
    return launch(&state->opencl, state->kernel, error);
}

bool bare_kernel(struct loop_state *state, struct error *error)
{
    cl_kernel kernel = make_kernel(state, state->program, error);
    bool ok = kernel && launch(&state->opencl, kernel, error);
    opencl_release_kernel(kernel);
    return ok;
}

bool bare_queue(struct loop_state *state, struct error *error)
{
    cl_int status = CL_SUCCESS;
    struct opencl_session other = {
        .queue =
            cl.CreateCommandQueue(state->opencl.context, state->opencl.device.device, 0, &status)};
    bool ok =
        opencl_check(status, "clCreateCommandQueue", error) && launch(&other, state->kernel, error);
    opencl_close(&other);
    return ok;
}

bool bare_build(struct loop_state *state, struct error *error)
{
    cl_program program = opencl_build(&state->opencl, sources, "", error);
    cl_kernel kernel = program ? make_kernel(state, program, error) : NULL;
    opencl_release_kernel(kernel);
    opencl_release_program(program);
    return kernel != NULL;
}

/* A kernel keeps its program alive, so this order is allowed too. Garbage collectors may pick it.
 */
bool bare_program_first(struct loop_state *state, struct error *error)
{
    cl_program program = opencl_build(&state->opencl, sources, "", error);
    cl_kernel kernel = program ? make_kernel(state, program, error) : NULL;
    opencl_release_program(program);
    opencl_release_kernel(kernel);
    return kernel != NULL;
}

bool bare_context(struct loop_state *state, struct error *error)
{
    cl_int status = CL_SUCCESS;
    cl_context context =
        cl.CreateContext(NULL, 1, &state->opencl.device.device, NULL, NULL, &status);
    return opencl_check(status, "clCreateContext", error) &&
           OPENCL_CALL(error, ReleaseContext, context);
}
