/* The controls: each makes, uses and releases one kind of OpenCL object, with no engine. */
#include "bench/leak/routine.h"

enum { BUFFER_BYTES = 256 << 10 };

static const char *const sources[] = {
    "kernel void mark(global uint *out) { out[get_global_id(0)] = 1; }", NULL};

static cl_kernel make_kernel(struct rig *rig, struct error *error)
{
    return opencl_kernel(rig->program, "mark", OPENCL_ARGUMENTS(OPENCL_BUFFER(rig->buffer)), error);
}

static bool launch(struct opencl_session *session, cl_kernel kernel, struct error *error)
{
    double seconds = 0;
    return opencl_launch(session, (struct opencl_launch){kernel, 1, 1, &seconds}, error) &&
           opencl_finish(session, error);
}

bool bare_begin(struct rig *rig, struct error *error)
{
    worker_announce("start-up");
    if (!opencl_open(&rig->session, rig->job->spec.device, false, error))
        return false;
    worker_announce("build");
    rig->program = opencl_build(&rig->session, sources, "", error);
    rig->buffer = rig->program ? opencl_buffer(&rig->session, BUFFER_BYTES, error) : NULL;
    rig->kernel = rig->buffer ? make_kernel(rig, error) : NULL;
    return rig->kernel && launch(&rig->session, rig->kernel, error);
}

/* It is written to, as drivers put off allocating until then. */
bool bare_buffer(struct rig *rig, struct error *error)
{
    static char zeros[BUFFER_BYTES];
    cl_mem buffer = opencl_buffer(&rig->session, BUFFER_BYTES, error);
    bool ok = buffer && opencl_write(&rig->session, buffer, 0, BUFFER_BYTES, zeros, error);
    opencl_release_buffer(buffer);
    return ok;
}

bool bare_event(struct rig *rig, struct error *error)
{
    rig->session.profiling = true; /* which makes a launch ask for its event */
    return launch(&rig->session, rig->kernel, error);
}

bool bare_kernel(struct rig *rig, struct error *error)
{
    cl_kernel kernel = make_kernel(rig, error);
    bool ok = kernel && launch(&rig->session, kernel, error);
    opencl_release_kernel(kernel);
    return ok;
}

bool bare_queue(struct rig *rig, struct error *error)
{
    cl_int status = CL_SUCCESS;
    struct opencl_session other = {
        .queue =
            cl.CreateCommandQueue(rig->session.context, rig->session.device.device, 0, &status)};
    bool ok =
        opencl_check(status, "clCreateCommandQueue", error) && launch(&other, rig->kernel, error);
    opencl_close(&other);
    return ok;
}

bool bare_build(struct rig *rig, struct error *error)
{
    cl_program program = opencl_build(&rig->session, sources, "", error);
    opencl_release_program(program);
    return program != NULL;
}

bool bare_context(struct rig *rig, struct error *error)
{
    cl_int status = CL_SUCCESS;
    cl_context context =
        cl.CreateContext(NULL, 1, &rig->session.device.device, NULL, NULL, &status);
    return opencl_check(status, "clCreateContext", error) &&
           OPENCL_CALL(error, ReleaseContext, context);
}
