/* An OpenCL loader layer that makes a sound driver faulty, in the ways that FAULT lists. */
#define CL_TARGET_OPENCL_VERSION 300
#include "tests/fakes/fault.h"

#include <CL/cl_layer.h>
#include <fcntl.h>
#include <signal.h>
#include <stdbool.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <time.h>
#include <unistd.h>

static const cl_icd_dispatch *driver;
static cl_icd_dispatch layer;

static void maybe_crash_or_hang(const char *crash, const char *hang)
{
    if (fault(crash)) {
        fputs("the driver's last words\n", stderr);
        signal(SIGSEGV, SIG_DFL); /* LLVM's handler would let a raised one pass */
        raise(SIGSEGV);
    }
    while (fault(hang))
        pause();
}

static double slowed_until;

static double seconds_now(void)
{
    struct timespec now;
    clock_gettime(CLOCK_MONOTONIC, &now);
    return (double)now.tv_sec + 1e-9 * (double)now.tv_nsec;
}

/* Called when the program has waited for the device. Makes all since the last such wait, or since
 * the last training was freed, take `slow` times as long. It spins, as a sleep would overshoot. */
static void slow_down(void)
{
    double now = seconds_now();
    double end = now;
    if (slowed_until > 0 && fault("slow"))
        end += (fault("slow") - 1) * (now - slowed_until);
    do
        slowed_until = seconds_now();
    while (slowed_until < end);
}

static cl_int finish(cl_command_queue queue)
{
    cl_int status = driver->clFinish(queue);
    slow_down();
    return status;
}

static void at_exit(void)
{
    maybe_crash_or_hang("crash-exit", "hang-exit");
}

static cl_int get_device_ids(cl_platform_id platform, cl_device_type type, cl_uint room,
                             cl_device_id *devices, cl_uint *count)
{
    maybe_crash_or_hang("crash-list", "hang-list");
    return fault("no-devices") ? CL_DEVICE_NOT_FOUND
                               : driver->clGetDeviceIDs(platform, type, room, devices, count);
}

static cl_int get_platform_info(cl_platform_id platform, cl_platform_info query, size_t room,
                                void *value, size_t *size)
{
    cl_int status = driver->clGetPlatformInfo(platform, query, room, value, size);
    if (value && query == CL_PLATFORM_NAME && fault("intel"))
        snprintf(value, room, "Intel(R) OpenCL Graphics");
    return status;
}

/* With the fault "pci", the device is a card with memory of its own, at 00ff:07:00.0. */
static bool answer_as_card(cl_device_info query, size_t room, void *value, size_t *size)
{
    static const cl_uint address[] = {0xFF, 7, 0, 0};
    static const cl_bool no = CL_FALSE;
    static const char extensions[] = "cl_khr_pci_bus_info";
    static const struct {
        cl_device_info query;
        const void *value;
        size_t size;
    } answers[] = {{CL_DEVICE_PCI_BUS_INFO_KHR, address, sizeof address},
                   {CL_DEVICE_HOST_UNIFIED_MEMORY, &no, sizeof no},
                   {CL_DEVICE_EXTENSIONS, extensions, sizeof extensions}};
    for (size_t i = 0; i < sizeof answers / sizeof *answers; i++) {
        if (answers[i].query != query)
            continue;
        if (value && room >= answers[i].size)
            memcpy(value, answers[i].value, answers[i].size);
        if (size)
            *size = answers[i].size;
        return true;
    }
    return false;
}

static cl_int get_device_info(cl_device_id device, cl_device_info query, size_t room, void *value,
                              size_t *size)
{
    if (query == CL_DEVICE_MAX_CLOCK_FREQUENCY && fault("failed-query"))
        return CL_INVALID_VALUE;
    if (fault("pci") && answer_as_card(query, room, value, size))
        return CL_SUCCESS;
    cl_int status = driver->clGetDeviceInfo(device, query, room, value, size);
    if (value && query == CL_DEVICE_MAX_MEM_ALLOC_SIZE && fault("claim"))
        *(cl_ulong *)value = (cl_ulong)fault("claim") * (getenv("POCL_MEMORY_LIMIT") ? 2 : 1);
    if (value && query == CL_DEVICE_DOUBLE_FP_CONFIG && fault("no-fp64"))
        *(cl_ulong *)value = 0;
    if (value && query == CL_DEVICE_GLOBAL_MEM_SIZE && fault("memory"))
        *(cl_ulong *)value = (cl_ulong)fault("memory");
    if (value && query == CL_DEVICE_TYPE && fault("gpu"))
        *(cl_device_type *)value = CL_DEVICE_TYPE_GPU;
    if (value && query == CL_DEVICE_HOST_UNIFIED_MEMORY && fault("own-memory"))
        *(cl_bool *)value = CL_FALSE;
    if (value && query == CL_DEVICE_OPENCL_C_VERSION && fault("clover"))
        snprintf(value, room, "OpenCL C 1.1 ");
    if (value && query == CL_DEVICE_NAME && fault("hostile-name"))
        snprintf(value, room, "<script>alert(1)</script>`touch pwned`'\"\033[31m\xFF");
    return status;
}

/* The source gets FAULT_TO beside the first FAULT_FROM, and `build_program` picks between them. */
static cl_program create_program(cl_context context, cl_uint count, const char **sources,
                                 const size_t *lengths, cl_int *status)
{
    const char *from = getenv("FAULT_FROM");
    const char *edited[count];
    char *text = NULL;
    for (cl_uint i = 0; i < count; i++) {
        const char *at = from && !text ? strstr(sources[i], from) : NULL;
        bool edits = at && asprintf(&text, "%.*s\n#ifdef MISCOMPILE\n%s\n#else\n%s\n#endif\n%s",
                                    (int)(at - sources[i]), sources[i], getenv("FAULT_TO"), from,
                                    at + strlen(from)) > 0;
        edited[i] = edits ? text : sources[i];
    }
    cl_program program = driver->clCreateProgramWithSource(context, count, edited, lengths, status);
    free(text);
    return program;
}

static cl_int build_program(cl_program program, cl_uint count, const cl_device_id *devices,
                            const char *options, void (*notify)(cl_program, void *), void *data)
{
    maybe_crash_or_hang("crash-build", "hang-build");
    leak_block(fault("leak-build"));
    char more[1024];
    bool optimises = options && !strstr(options, "-cl-opt-disable");
    if (fault("miscompile") || (fault("misoptimise") && optimises)) {
        snprintf(more, sizeof more, "%s -DMISCOMPILE", options);
        options = more;
    }
    return fault("fail-build")
               ? CL_BUILD_PROGRAM_FAILURE
               : driver->clBuildProgram(program, count, devices, options, notify, data);
}

/* The same memory mapped again and again, as if the upper address bits were lost. */
static void *wrapped_memory(size_t size, size_t period)
{
    int file = memfd_create("wrap", 0);
    char *memory = mmap(NULL, size + period, PROT_NONE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
    for (size_t at = 0; at < size && ftruncate(file, (off_t)period) == 0; at += period)
        if (mmap(memory + at, period, PROT_READ | PROT_WRITE, MAP_SHARED | MAP_FIXED, file, 0) ==
            MAP_FAILED)
            abort();
    close(file);
    return memory;
}

static cl_mem create_odd_buffer(cl_context context, cl_mem_flags flags, size_t size, void *host,
                                cl_int *status)
{
    if (fault("allow") && (double)size > fault("allow") && !getenv("AllowUnrestrictedSize")) {
        *status = CL_INVALID_BUFFER_SIZE;
        return NULL;
    }
    if (fault("wrap") && (double)size > fault("wrap") && flags == CL_MEM_READ_WRITE)
        return driver->clCreateBuffer(context, CL_MEM_USE_HOST_PTR, size,
                                      wrapped_memory(size, (size_t)fault("wrap")), status);
    if (host || !fault("dirty-buffers"))
        return driver->clCreateBuffer(context, flags, size, host, status);
    void *garbage = memset(malloc(size), 0xAB, size);
    cl_mem buffer =
        driver->clCreateBuffer(context, flags | CL_MEM_COPY_HOST_PTR, size, garbage, status);
    free(garbage);
    return buffer;
}

static cl_mem first_buffer;
static size_t first_buffer_bytes;

/* With "full-after", so many bytes are given out. After that only tiny buffers are. "no-room-for"
 * refuses one size. */
static cl_mem create_buffer(cl_context context, cl_mem_flags flags, size_t size, void *host,
                            cl_int *status)
{
    static double given;
    given += (double)size;
    bool is_full = fault("full-after") && given > fault("full-after") && size > sizeof(cl_uint);
    if (is_full || (double)size == fault("no-room-for")) {
        *status = CL_MEM_OBJECT_ALLOCATION_FAILURE;
        return NULL;
    }
    cl_mem buffer = create_odd_buffer(context, flags, size, host, status);
    if (!first_buffer) {
        first_buffer = buffer;
        first_buffer_bytes = size;
    }
    return buffer;
}

/* The trainer makes this kernel once in each training. */
static cl_kernel create_kernel(cl_program program, const char *name, cl_int *status)
{
    bool once_a_training = strcmp(name, "copy_to_columns") == 0;
    if (once_a_training)
        leak_block(fault("leak-heap"));
    if (once_a_training && fault("leak-descriptor"))
        open("/dev/null", O_RDONLY);
    return driver->clCreateKernel(program, name, status);
}

/* PoCL counts each kernel as a reference to its program. */
static cl_int release_program(cl_program program)
{
    cl_uint references = 0;
    if (fault("leak-program-first"))
        driver->clGetProgramInfo(program, CL_PROGRAM_REFERENCE_COUNT, sizeof references,
                                 &references, NULL);
    if (references > 1)
        leak_block(fault("leak-program-first"));
    return driver->clReleaseProgram(program);
}

static cl_int release_event(cl_event event)
{
    return fault("swallow-events") ? CL_SUCCESS : driver->clReleaseEvent(event);
}

static cl_int release_buffer(cl_mem buffer)
{
    slowed_until = seconds_now();
    return fault("swallow-buffers") ? CL_SUCCESS : driver->clReleaseMemObject(buffer);
}

/* In the last byte of the program's first buffer. For the trainer that is padding. */
static void flip_stored_bit(cl_command_queue queue)
{
    unsigned char byte = 0;
    size_t last = first_buffer_bytes - 1;
    driver->clEnqueueReadBuffer(queue, first_buffer, CL_TRUE, last, 1, &byte, 0, NULL, NULL);
    byte ^= 1;
    driver->clEnqueueWriteBuffer(queue, first_buffer, CL_TRUE, last, 1, &byte, 0, NULL, NULL);
}

/* One launch in `lose-launch` is lost. With FAULT_KERNEL it is that kernel's next one. */
static bool loses_launch(cl_kernel kernel, double launches)
{
    static bool is_due;
    size_t period = (size_t)fault("lose-launch");
    is_due |= period > 0 && (size_t)launches % period == 0;
    const char *wanted = getenv("FAULT_KERNEL");
    char name[64] = "";
    if (is_due)
        driver->clGetKernelInfo(kernel, CL_KERNEL_FUNCTION_NAME, sizeof name, name, NULL);
    if (!is_due || (wanted && strcmp(name, wanted) != 0))
        return false;
    is_due = false;
    return true;
}

static cl_int launch(cl_command_queue queue, cl_kernel kernel, cl_uint dimensions,
                     const size_t *offset, const size_t *items, const size_t *group, cl_uint waits,
                     const cl_event *wait_for, cl_event *event)
{
    static double launches;
    if (fault("group-limit") && group && (double)*group > fault("group-limit"))
        return CL_INVALID_WORK_GROUP_SIZE;
    double delay_us = fault("delay") + fault("growing-delay") * launches;
    launches++;
    if (loses_launch(kernel, launches))
        return CL_SUCCESS;
    if (launches == fault("fault-at-launch"))
        maybe_crash_or_hang("crash-launch", "hang-launch");
    if (launches == fault("fault-at-launch") && fault("flip-stored-bit"))
        flip_stored_bit(queue);
    if (launches <= fault("launch-cache"))
        leak_block(5000);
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
    if (blocking)
        slow_down();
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
        .clGetPlatformInfo = get_platform_info,
        .clGetDeviceIDs = get_device_ids,
        .clGetDeviceInfo = get_device_info,
        .clCreateProgramWithSource = create_program,
        .clBuildProgram = build_program,
        .clCreateBuffer = create_buffer,
        .clCreateKernel = create_kernel,
        .clFinish = finish,
        .clReleaseProgram = release_program,
        .clReleaseEvent = release_event,
        .clReleaseMemObject = release_buffer,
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
