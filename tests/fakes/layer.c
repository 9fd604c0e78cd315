/* An OpenCL loader layer that makes a sound driver faulty, in the ways that FAULT lists:
 * NAME or NAME=NUMBER, with commas between. */
#define CL_TARGET_OPENCL_VERSION 300
#include <CL/cl_layer.h>
#include <fcntl.h>
#include <signal.h>
#include <stdbool.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

static const cl_icd_dispatch *driver;
static cl_icd_dispatch layer;

/* The fault's number, 1 if it has none, and 0 if it was not asked for. */
static double fault(const char *name)
{
    size_t length = strlen(name);
    for (const char *at = getenv("FAULT"); at; at = strchr(at, ',')) {
        at += *at == ',';
        if (strncmp(at, name, length) == 0 && strchr("=,", at[length]))
            return at[length] == '=' ? strtod(at + length + 1, NULL) : 1;
    }
    return 0;
}

static void maybe_die(const char *crash, const char *hang)
{
    if (fault(crash)) {
        fputs("the driver's last words\n", stderr);
        raise(SIGSEGV);
    }
    while (fault(hang))
        pause();
}

static void at_exit(void)
{
    maybe_die("crash-exit", "hang-exit");
}

static cl_int get_device_ids(cl_platform_id platform, cl_device_type type, cl_uint room,
                             cl_device_id *devices, cl_uint *count)
{
    maybe_die("crash-list", "hang-list");
    return fault("no-devices") ? CL_DEVICE_NOT_FOUND
                               : driver->clGetDeviceIDs(platform, type, room, devices, count);
}

static cl_int get_device_info(cl_device_id device, cl_device_info query, size_t room, void *value,
                              size_t *size)
{
    if (query == CL_DEVICE_MAX_CLOCK_FREQUENCY && fault("failed-query"))
        return CL_INVALID_VALUE;
    cl_int status = driver->clGetDeviceInfo(device, query, room, value, size);
    if (value && query == CL_DEVICE_MAX_MEM_ALLOC_SIZE && fault("claim"))
        *(cl_ulong *)value = (cl_ulong)fault("claim");
    if (value && query == CL_DEVICE_GLOBAL_MEM_SIZE && fault("memory"))
        *(cl_ulong *)value = (cl_ulong)fault("memory");
    if (value && query == CL_DEVICE_TYPE && fault("gpu"))
        *(cl_device_type *)value = CL_DEVICE_TYPE_GPU;
    if (value && query == CL_DEVICE_NAME && fault("hostile-name"))
        snprintf(value, room, "<script>alert(1)</script>`touch pwned`'\"\033[31m\xFF");
    return status;
}

static cl_int build_program(cl_program program, cl_uint count, const cl_device_id *devices,
                            const char *options, void (*notify)(cl_program, void *), void *data)
{
    maybe_die("crash-build", "hang-build");
    return fault("fail-build")
               ? CL_BUILD_PROGRAM_FAILURE
               : driver->clBuildProgram(program, count, devices, options, notify, data);
}

static cl_mem create_buffer(cl_context context, cl_mem_flags flags, size_t size, void *host,
                            cl_int *status)
{
    if (fault("allow") && (double)size > fault("allow")) {
        *status = CL_INVALID_BUFFER_SIZE;
        return NULL;
    }
    if (host || !fault("dirty-buffers"))
        return driver->clCreateBuffer(context, flags, size, host, status);
    void *dirt = memset(malloc(size), 0xAB, size);
    cl_mem buffer =
        driver->clCreateBuffer(context, flags | CL_MEM_COPY_HOST_PTR, size, dirt, status);
    free(dirt);
    return buffer;
}

/* The trainer makes this kernel once in each training. */
static cl_kernel create_kernel(cl_program program, const char *name, cl_int *status)
{
    static void **hoard;
    bool once_a_training = strcmp(name, "copy_to_columns") == 0;
    if (once_a_training && fault("leak-heap")) {
        void **block = malloc((size_t)fault("leak-heap"));
        *block = hoard;
        hoard = block;
    }
    if (once_a_training && fault("leak-descriptor"))
        open("/dev/null", O_RDONLY);
    return driver->clCreateKernel(program, name, status);
}

static cl_int launch(cl_command_queue queue, cl_kernel kernel, cl_uint dimensions,
                     const size_t *offset, const size_t *items, const size_t *group, cl_uint waits,
                     const cl_event *wait_for, cl_event *event)
{
    static double launches;
    if (fault("group-limit") && group && (double)*group > fault("group-limit"))
        return CL_INVALID_WORK_GROUP_SIZE;
    double delay_us = fault("delay") + fault("growing-delay") * launches++;
    if (delay_us > 0)
        usleep((useconds_t)delay_us);
    return driver->clEnqueueNDRangeKernel(queue, kernel, dimensions, offset, items, group, waits,
                                          wait_for, event);
}

static cl_int read_buffer(cl_command_queue queue, cl_mem buffer, cl_bool blocking, size_t offset,
                          size_t size, void *to, cl_uint waits, const cl_event *wait_for,
                          cl_event *event)
{
    cl_int status = driver->clEnqueueReadBuffer(queue, buffer, blocking, offset, size, to, waits,
                                                wait_for, event);
    if (fault("flip-bit") && size > 4)
        ((unsigned char *)to)[4] ^= 1;
    return status;
}

static cl_int get_profiling_info(cl_event event, cl_profiling_info query, size_t room, void *value,
                                 size_t *size)
{
    cl_int status = driver->clGetEventProfilingInfo(event, query, room, value, size);
    cl_ulong *time = value;
    if (fault("timer-zero"))
        *time = 0;
    if (fault("timer-reversed"))
        *time = ~*time;
    if (fault("timer-fast"))
        *time *= (cl_ulong)fault("timer-fast");
    if (fault("timer-slow"))
        *time /= (cl_ulong)fault("timer-slow");
    return status;
}

cl_int clGetLayerInfo(cl_layer_info param_name, size_t param_value_size, void *param_value,
                      size_t *param_value_size_ret)
{
    if (param_name != CL_LAYER_API_VERSION ||
        (param_value && param_value_size < sizeof(cl_layer_api_version)))
        return CL_INVALID_VALUE;
    if (param_value)
        *(cl_layer_api_version *)param_value = CL_LAYER_API_VERSION_100;
    if (param_value_size_ret)
        *param_value_size_ret = sizeof(cl_layer_api_version);
    return CL_SUCCESS;
}

cl_int clInitLayer(cl_uint num_entries, const cl_icd_dispatch *target_dispatch,
                   cl_uint *num_entries_ret, const cl_icd_dispatch **layer_dispatch_ret)
{
    driver = target_dispatch;
    layer = (cl_icd_dispatch){
        .clGetDeviceIDs = get_device_ids,
        .clGetDeviceInfo = get_device_info,
        .clBuildProgram = build_program,
        .clCreateBuffer = create_buffer,
        .clCreateKernel = create_kernel,
        .clEnqueueNDRangeKernel = launch,
        .clEnqueueReadBuffer = read_buffer,
        .clGetEventProfilingInfo = get_profiling_info,
    };
    cl_uint entries = sizeof layer / sizeof(void *);
    *num_entries_ret = num_entries < entries ? num_entries : entries;
    *layer_dispatch_ret = &layer;
    atexit(at_exit);
    return CL_SUCCESS;
}
