#include "probes/opencl/session.h"

#include <math.h>
#include <stdlib.h>

static bool read_limits(cl_device_id device, struct opencl_limits *limits, struct error *error)
{
#define READ(query, field)                                                                         \
    OPENCL_CALL(error, GetDeviceInfo, device, query, sizeof(field), &(field), NULL)
    return READ(CL_DEVICE_MAX_COMPUTE_UNITS, limits->compute_units) &&
           READ(CL_DEVICE_MAX_WORK_GROUP_SIZE, limits->work_group_size) &&
           READ(CL_DEVICE_MAX_MEM_ALLOC_SIZE, limits->allocation_bytes) &&
           READ(CL_DEVICE_GLOBAL_MEM_SIZE, limits->global_bytes) &&
           READ(CL_DEVICE_LOCAL_MEM_SIZE, limits->local_bytes);
#undef READ
}

static cl_uint optional_number(cl_device_id device, cl_device_info query, cl_uint otherwise)
{
    cl_uint number = 0;
    return cl.GetDeviceInfo(device, query, sizeof number, &number, NULL) == CL_SUCCESS ? number
                                                                                       : otherwise;
}

/* The compute unit of an Intel GPU is one execution unit, with about 8 threads of 16 items. Only
 * NVIDIA says whether there is a watchdog. */
static void read_habits(struct opencl_device device, struct opencl_limits *limits)
{
    enum { INTEL = 0x8086 };
    bool is_gpu = device.type == DEVICE_GPU;
    bool is_intel = optional_number(device.device, CL_DEVICE_VENDOR_ID, 0) == INTEL;
    limits->items_per_compute_unit = is_gpu && is_intel ? 128 : 1024;
    limits->shares_host_memory =
        optional_number(device.device, CL_DEVICE_HOST_UNIFIED_MEMORY, CL_FALSE);
    limits->may_have_watchdog =
        is_gpu && optional_number(device.device, CL_DEVICE_KERNEL_EXEC_TIMEOUT_NV, CL_TRUE);
}

bool opencl_open(struct opencl_session *session, const char *device_id, bool profiling,
                 struct error *error)
{
    *session = (struct opencl_session){.profiling = profiling};
    if (!opencl_find_device(device_id, &session->device, error) ||
        !read_limits(session->device.device, &session->limits, error))
        return false;
    read_habits(session->device, &session->limits);
    cl_int status = CL_SUCCESS;
    cl_context_properties properties[] = {CL_CONTEXT_PLATFORM,
                                          (cl_context_properties)session->device.platform, 0};
    session->context =
        cl.CreateContext(properties, 1, &session->device.device, NULL, NULL, &status);
    if (!opencl_check(status, "clCreateContext", error))
        return false;
    session->queue = cl.CreateCommandQueue(session->context, session->device.device,
                                           profiling ? CL_QUEUE_PROFILING_ENABLE : 0, &status);
    return opencl_check(status, "clCreateCommandQueue", error);
}

static void release_timings(struct opencl_session *session)
{
    LIST_EACH (timing, &session->timings)
        if (timing->event)
            cl.ReleaseEvent(timing->event);
    free(session->timings.items);
    session->timings.items = NULL;
    session->timings.count = 0;
}

void opencl_close(struct opencl_session *session)
{
    release_timings(session);
    if (session->queue)
        cl.ReleaseCommandQueue(session->queue);
    if (session->context)
        cl.ReleaseContext(session->context);
    *session = (struct opencl_session){0};
}

static void report_build_failure(cl_program program, cl_device_id device, cl_int status,
                                 struct error *error)
{
    size_t size = 0;
    cl.GetProgramBuildInfo(program, device, CL_PROGRAM_BUILD_LOG, 0, NULL, &size);
    char *log = allocate(size + 1, 1, error);
    if (!log)
        return;
    cl.GetProgramBuildInfo(program, device, CL_PROGRAM_BUILD_LOG, size, log, NULL);
    error_set(error, ERROR_FAILED, "clBuildProgram returned %s (%d): %s",
              opencl_status_name(status), status, log);
    free(log);
}

cl_program opencl_build(struct opencl_session *session, const char *const *sources,
                        const char *options, struct error *error)
{
    cl_uint count = 0;
    while (sources[count])
        count++;
    cl_int status = CL_SUCCESS;
    cl_program program =
        cl.CreateProgramWithSource(session->context, count, (const char **)sources, NULL, &status);
    if (!opencl_check(status, "clCreateProgramWithSource", error))
        return NULL;
    status = cl.BuildProgram(program, 1, &session->device.device, options, NULL, NULL);
    if (status == CL_SUCCESS)
        return program;
    report_build_failure(program, session->device.device, status, error);
    cl.ReleaseProgram(program);
    return NULL;
}

bool opencl_set_argument(cl_kernel kernel, cl_uint index, struct opencl_argument argument,
                         struct error *error)
{
    return OPENCL_CALL(error, SetKernelArg, kernel, index, argument.size, argument.value);
}

cl_kernel opencl_kernel(cl_program program, const char *name,
                        const struct opencl_argument *arguments, size_t count, struct error *error)
{
    cl_int status = CL_SUCCESS;
    cl_kernel kernel = cl.CreateKernel(program, name, &status);
    if (!opencl_check(status, "clCreateKernel", error))
        return NULL;
    for (cl_uint i = 0; i < count; i++)
        if (!opencl_set_argument(kernel, i, arguments[i], error)) {
            cl.ReleaseKernel(kernel);
            return NULL;
        }
    return kernel;
}

static cl_mem create_buffer(struct opencl_session *session, cl_mem_flags flags, size_t bytes,
                            void *host, cl_int *status, struct error *error)
{
    *status = CL_SUCCESS;
    cl_mem buffer =
        cl.CreateBuffer(session->context, CL_MEM_READ_WRITE | flags, bytes, host, status);
    if (*status == CL_SUCCESS)
        return buffer;
    error_set(error, ERROR_FAILED, "clCreateBuffer returned %s (%d) for %zu bytes",
              opencl_status_name(*status), *status, bytes);
    return NULL;
}

cl_mem opencl_buffer(struct opencl_session *session, size_t bytes, struct error *error)
{
    return opencl_buffer_with(session, 0, bytes, NULL, error);
}

cl_mem opencl_buffer_with(struct opencl_session *session, cl_mem_flags flags, size_t bytes,
                          void *host, struct error *error)
{
    cl_int status;
    return create_buffer(session, flags, bytes, host, &status, error);
}

cl_mem opencl_buffer_and_status(struct opencl_session *session, size_t bytes, cl_int *status,
                                struct error *error)
{
    return create_buffer(session, 0, bytes, NULL, status, error);
}

void opencl_release_buffer(cl_mem buffer)
{
    if (buffer)
        cl.ReleaseMemObject(buffer);
}

void opencl_release_kernel(cl_kernel kernel)
{
    if (kernel)
        cl.ReleaseKernel(kernel);
}

void opencl_release_program(cl_program program)
{
    if (program)
        cl.ReleaseProgram(program);
}

bool opencl_write(struct opencl_session *session, cl_mem buffer, size_t offset, size_t bytes,
                  const void *from, struct error *error)
{
    return OPENCL_CALL(error, EnqueueWriteBuffer, session->queue, buffer, CL_TRUE, offset, bytes,
                       from, 0, NULL, NULL);
}

bool opencl_read(struct opencl_session *session, cl_mem buffer, size_t offset, size_t bytes,
                 void *to, struct error *error)
{
    return OPENCL_CALL(error, EnqueueReadBuffer, session->queue, buffer, CL_TRUE, offset, bytes, to,
                       0, NULL, NULL);
}

void *opencl_map(struct opencl_session *session, cl_mem buffer, cl_map_flags flags, size_t bytes,
                 struct error *error)
{
    cl_int status = CL_SUCCESS;
    void *mapped = cl.EnqueueMapBuffer(session->queue, buffer, CL_TRUE, flags, 0, bytes, 0, NULL,
                                       NULL, &status);
    return opencl_check(status, "clEnqueueMapBuffer", error) ? mapped : NULL;
}

bool opencl_unmap(struct opencl_session *session, cl_mem buffer, void *mapped, struct error *error)
{
    return OPENCL_CALL(error, EnqueueUnmapMemObject, session->queue, buffer, mapped, 0, NULL,
                       NULL) &&
           opencl_finish(session, error);
}

size_t opencl_group_within(const struct opencl_session *session, size_t wanted)
{
    while (wanted > 1 && wanted > session->limits.work_group_size)
        wanted /= 2;
    return wanted;
}

bool opencl_shrink_groups(struct opencl_session *session)
{
    enum { SMALLEST_GROUP = 32 };
    size_t smaller = session->refused_group / 2;
    session->refused_group = 0;
    if (smaller < SMALLEST_GROUP || smaller >= session->limits.work_group_size)
        return false;
    session->limits.work_group_size = smaller;
    return true;
}

bool opencl_launch_with_event(struct opencl_session *session, struct opencl_launch launch,
                              cl_event *event, struct error *error)
{
    size_t items = launch.groups * launch.group_size;
    cl_int status = cl.EnqueueNDRangeKernel(session->queue, launch.kernel, 1, NULL, &items,
                                            &launch.group_size, 0, NULL, event);
    if (status == CL_INVALID_WORK_GROUP_SIZE)
        session->refused_group = launch.group_size;
    return opencl_check(status, "clEnqueueNDRangeKernel", error);
}

bool opencl_launch(struct opencl_session *session, struct opencl_launch launch, struct error *error)
{
    cl_event *event = NULL;
    if (session->profiling && launch.seconds) {
        struct opencl_timing *timing = LIST_ADD(&session->timings, error);
        if (!timing)
            return false;
        timing->seconds = launch.seconds;
        event = &timing->event;
    }
    return opencl_launch_with_event(session, launch, event, error);
}

/* A timer that fails or runs backwards adds nothing. Callers check the timer before they trust the
 * sums. */
static double seconds_of(cl_event event)
{
    cl_ulong start = 0;
    cl_ulong end = 0;
    bool read = cl.GetEventProfilingInfo(event, CL_PROFILING_COMMAND_START, sizeof start, &start,
                                         NULL) == CL_SUCCESS &&
                cl.GetEventProfilingInfo(event, CL_PROFILING_COMMAND_END, sizeof end, &end, NULL) ==
                    CL_SUCCESS;
    return read && end > start ? 1e-9 * (double)(end - start) : 0;
}

bool opencl_finish(struct opencl_session *session, struct error *error)
{
    bool ok = OPENCL_CALL(error, Finish, session->queue);
    if (ok)
        LIST_EACH (timing, &session->timings)
            *timing->seconds += seconds_of(timing->event);
    release_timings(session);
    return ok;
}
