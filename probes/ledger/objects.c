/* The OpenCL layer: creates and retains count up, releases count down. */
#define CL_TARGET_OPENCL_VERSION 300
#include "probes/ledger/ledger.h"

#include <CL/cl_layer.h>
#include <pthread.h>
#include <stddef.h>
#include <stdio.h>
#include <stdlib.h>

enum { MAX_QUEUES = 256 };

static const cl_icd_dispatch *driver;

static pthread_mutex_t queue_lock = PTHREAD_MUTEX_INITIALIZER;
static struct queue {
    void *handle;
    long references;
} queues[MAX_QUEUES];

static void count_queue_references(void *handle, long change)
{
    struct queue *slot = NULL;
    pthread_mutex_lock(&queue_lock);
    for (struct queue *queue = queues; queue < queues + MAX_QUEUES; queue++) {
        bool is_free = queue->references <= 0;
        bool is_first_free = is_free && !slot;
        if (is_first_free || (!is_free && queue->handle == handle))
            slot = queue;
    }
    if (slot && slot->references + change >= 0)
        *slot = (struct queue){.handle = handle, .references = slot->references + change};
    pthread_mutex_unlock(&queue_lock);
}

static void finish_queues(void)
{
    pthread_mutex_lock(&queue_lock);
    for (struct queue *queue = queues; queue < queues + MAX_QUEUES; queue++)
        if (queue->references > 0)
            driver->clFinish(queue->handle);
    pthread_mutex_unlock(&queue_lock);
}

static void count_references(enum ledger_object type, void *object, long change)
{
    treeprobe_ledger.held[type] += change;
    if (type == LEDGER_QUEUE)
        count_queue_references(object, change);
}

static void *count_new(enum ledger_object type, void *object)
{
    if (object) {
        treeprobe_ledger.made[type]++;
        count_references(type, object, 1);
    }
    return object;
}

static void append_source(const char *path, cl_program program, const char *options)
{
    size_t size = 0;
    if (driver->clGetProgramInfo(program, CL_PROGRAM_SOURCE, 0, NULL, &size) != CL_SUCCESS)
        return;
    FILE *file = fopen(path, "a");
    if (!file)
        return;
    char *source = calloc(size + 1, 1);
    if (source &&
        driver->clGetProgramInfo(program, CL_PROGRAM_SOURCE, size, source, NULL) == CL_SUCCESS)
        fprintf(file, "// ===== A program, built with: %s\n%s\n", options ? options : "", source);
    free(source);
    fclose(file);
}

static cl_int build_program(cl_program program, cl_uint count, const cl_device_id *devices,
                            const char *options, void (*notify)(cl_program, void *), void *data)
{
    const char *path = getenv(LEDGER_SOURCES_VARIABLE);
    if (path)
        append_source(path, program, options);
    return driver->clBuildProgram(program, count, devices, options, notify, data);
}

/* Each row gives a call's parameter types, which these macros name a, b, c and so on. */
/* clang-format off */
#define PICK(a, b, c, d, e, f, g, h, i, j, k, count, ...) count
#define BY_COUNT(prefix, ...) PICK(__VA_ARGS__, prefix##11, prefix##10, prefix##9, prefix##8, \
    prefix##7, prefix##6, prefix##5, prefix##4, prefix##3, prefix##2, prefix##1, 0)
#define NAMED(...) BY_COUNT(NAMED_, __VA_ARGS__)(__VA_ARGS__)
#define NAMED_1(type) __typeof__(type) a
#define NAMED_2(type, ...) __typeof__(type) b, NAMED_1(__VA_ARGS__)
#define NAMED_3(type, ...) __typeof__(type) c, NAMED_2(__VA_ARGS__)
#define NAMED_4(type, ...) __typeof__(type) d, NAMED_3(__VA_ARGS__)
#define NAMED_5(type, ...) __typeof__(type) e, NAMED_4(__VA_ARGS__)
#define NAMED_6(type, ...) __typeof__(type) f, NAMED_5(__VA_ARGS__)
#define NAMED_7(type, ...) __typeof__(type) g, NAMED_6(__VA_ARGS__)
#define NAMED_8(type, ...) __typeof__(type) h, NAMED_7(__VA_ARGS__)
#define NAMED_9(type, ...) __typeof__(type) i, NAMED_8(__VA_ARGS__)
#define NAMED_10(type, ...) __typeof__(type) j, NAMED_9(__VA_ARGS__)
#define NAMED_11(type, ...) __typeof__(type) k, NAMED_10(__VA_ARGS__)
#define NAMES(...) BY_COUNT(NAMES_, __VA_ARGS__)
#define NAMES_1 a
#define NAMES_2 b, NAMES_1
#define NAMES_3 c, NAMES_2
#define NAMES_4 d, NAMES_3
#define NAMES_5 e, NAMES_4
#define NAMES_6 f, NAMES_5
#define NAMES_7 g, NAMES_6
#define NAMES_8 h, NAMES_7
#define NAMES_9 i, NAMES_8
#define NAMES_10 j, NAMES_9
#define NAMES_11 k, NAMES_10

#include "probes/ledger/calls.h"

#define CREATE(name, type, handle, ...)                                                            \
    static handle on_##name(NAMED(__VA_ARGS__), cl_int *status)                                    \
    {                                                                                              \
        return count_new(LEDGER_##type, driver->cl##name(NAMES(__VA_ARGS__), status));             \
    }
#define COUNT(name, type, handle, change)                                                          \
    static cl_int on_##name(handle object)                                                         \
    {                                                                                              \
        cl_int status = driver->cl##name(object);                                                  \
        count_references(LEDGER_##type, object, status == CL_SUCCESS ? (change) : 0);              \
        return status;                                                                             \
    }
#define ENQUEUE(name, ...)                                                                         \
    static cl_int on_##name(NAMED(__VA_ARGS__), cl_uint waits, const cl_event *wait_for,           \
                            cl_event *event)                                                       \
    {                                                                                              \
        cl_int status = driver->cl##name(NAMES(__VA_ARGS__), waits, wait_for, event);              \
        count_new(LEDGER_EVENT, status == CL_SUCCESS && event ? *event : NULL);                    \
        return status;                                                                             \
    }
#define MAP(name, ...)                                                                             \
    static void *on_##name(NAMED(__VA_ARGS__), cl_uint waits, const cl_event *wait_for,            \
                           cl_event *event, cl_int *status)                                        \
    {                                                                                              \
        void *mapped = driver->cl##name(NAMES(__VA_ARGS__), waits, wait_for, event, status);       \
        count_new(LEDGER_EVENT, mapped && event ? *event : NULL);                                  \
        return mapped;                                                                             \
    }
LEDGER_CALLS(CREATE, COUNT, ENQUEUE, MAP)

static cl_int on_CreateKernelsInProgram(cl_program program, cl_uint room, cl_kernel *kernels,
                                        cl_uint *count)
{
    cl_uint own = 0;
    if (!count)
        count = &own;
    cl_int status = driver->clCreateKernelsInProgram(program, room, kernels, count);
    for (cl_uint i = 0; status == CL_SUCCESS && kernels && i < *count; i++)
        count_new(LEDGER_KERNEL, kernels[i]);
    return status;
}

#define ENTRY(name, ...) .cl##name = on_##name,
static const cl_icd_dispatch layer = {
    LEDGER_CALLS(ENTRY, ENTRY, ENTRY, ENTRY)
    .clCreateKernelsInProgram = on_CreateKernelsInProgram,
    .clBuildProgram = build_program,
};
/* clang-format on */

static const void *install_layer(const void *dispatch)
{
    driver = dispatch;
    return &layer;
}

struct ledger treeprobe_ledger = {.install_layer = install_layer, .finish_queues = finish_queues};

cl_int clGetLayerInfo(cl_layer_info param_name, size_t param_value_size, void *param_value,
                      size_t *param_value_size_ret)
{
    cl_layer_api_version *version = param_value;
    if (param_name != CL_LAYER_API_VERSION || (version && param_value_size < sizeof *version))
        return CL_INVALID_VALUE;
    if (version)
        *version = CL_LAYER_API_VERSION_100;
    if (param_value_size_ret)
        *param_value_size_ret = sizeof *version;
    return CL_SUCCESS;
}

cl_int clInitLayer(cl_uint num_entries, const cl_icd_dispatch *target_dispatch,
                   cl_uint *num_entries_ret, const cl_icd_dispatch **layer_dispatch_ret)
{
    cl_uint own = sizeof layer / sizeof(void *);
    *num_entries_ret = num_entries < own ? num_entries : own;
    *layer_dispatch_ret = install_layer(target_dispatch);
    return CL_SUCCESS;
}
