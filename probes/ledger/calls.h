/* This table lists the OpenCL calls that make, retain or release an object. objects.c makes a
 * counting wrapper from each row. A row gives the types of the call's parameters, up to the wait
 * list or the status. */
#pragma once

typedef void context_callback(const char *, const void *, size_t, void *);
typedef void program_callback(cl_program, void *);

/* clang-format off */
#define SIZES const size_t *
#define DEVICES cl_uint, const cl_device_id *
#define ON cl_command_queue

#define LEDGER_CALLS(CREATE, COUNT, ENQUEUE, MAP)                                                  \
    CREATE(CreateContext, CONTEXT, cl_context, const cl_context_properties *, DEVICES,             \
           context_callback *, void *)                                                             \
    CREATE(CreateContextFromType, CONTEXT, cl_context, const cl_context_properties *,              \
           cl_device_type, context_callback *, void *)                                             \
    CREATE(CreateCommandQueue, QUEUE, ON, cl_context, cl_device_id,                                \
           cl_command_queue_properties)                                                            \
    CREATE(CreateCommandQueueWithProperties, QUEUE, ON, cl_context, cl_device_id,                  \
           const cl_queue_properties *)                                                            \
    CREATE(CreateProgramWithSource, PROGRAM, cl_program, cl_context, cl_uint, const char **, SIZES)\
    CREATE(CreateProgramWithBinary, PROGRAM, cl_program, cl_context, DEVICES, SIZES,               \
           const unsigned char **, cl_int *)                                                       \
    CREATE(CreateProgramWithBuiltInKernels, PROGRAM, cl_program, cl_context, DEVICES, const char *)\
    CREATE(CreateProgramWithIL, PROGRAM, cl_program, cl_context, const void *, size_t)             \
    CREATE(LinkProgram, PROGRAM, cl_program, cl_context, DEVICES, const char *, cl_uint,           \
           const cl_program *, program_callback *, void *)                                         \
    CREATE(CreateKernel, KERNEL, cl_kernel, cl_program, const char *)                              \
    CREATE(CloneKernel, KERNEL, cl_kernel, cl_kernel)                                              \
    CREATE(CreateBuffer, BUFFER, cl_mem, cl_context, cl_mem_flags, size_t, void *)                 \
    CREATE(CreateBufferWithProperties, BUFFER, cl_mem, cl_context, const cl_mem_properties *,      \
           cl_mem_flags, size_t, void *)                                                           \
    CREATE(CreateSubBuffer, BUFFER, cl_mem, cl_mem, cl_mem_flags, cl_buffer_create_type,           \
           const void *)                                                                           \
    CREATE(CreateImage, BUFFER, cl_mem, cl_context, cl_mem_flags, const cl_image_format *,         \
           const cl_image_desc *, void *)                                                          \
    CREATE(CreateSampler, SAMPLER, cl_sampler, cl_context, cl_bool, cl_addressing_mode,            \
           cl_filter_mode)                                                                         \
    CREATE(CreateSamplerWithProperties, SAMPLER, cl_sampler, cl_context,                           \
           const cl_sampler_properties *)                                                          \
    CREATE(CreateUserEvent, EVENT, cl_event, cl_context)                                           \
    COUNT(RetainContext, CONTEXT, cl_context, 1) COUNT(ReleaseContext, CONTEXT, cl_context, -1)    \
    COUNT(RetainCommandQueue, QUEUE, ON, 1) COUNT(ReleaseCommandQueue, QUEUE, ON, -1)              \
    COUNT(RetainProgram, PROGRAM, cl_program, 1) COUNT(ReleaseProgram, PROGRAM, cl_program, -1)    \
    COUNT(RetainKernel, KERNEL, cl_kernel, 1) COUNT(ReleaseKernel, KERNEL, cl_kernel, -1)          \
    COUNT(RetainMemObject, BUFFER, cl_mem, 1) COUNT(ReleaseMemObject, BUFFER, cl_mem, -1)          \
    COUNT(RetainSampler, SAMPLER, cl_sampler, 1) COUNT(ReleaseSampler, SAMPLER, cl_sampler, -1)    \
    COUNT(RetainEvent, EVENT, cl_event, 1) COUNT(ReleaseEvent, EVENT, cl_event, -1)                \
    ENQUEUE(EnqueueNDRangeKernel, ON, cl_kernel, cl_uint, SIZES, SIZES, SIZES)                     \
    ENQUEUE(EnqueueTask, ON, cl_kernel)                                                            \
    ENQUEUE(EnqueueReadBuffer, ON, cl_mem, cl_bool, size_t, size_t, void *)                        \
    ENQUEUE(EnqueueWriteBuffer, ON, cl_mem, cl_bool, size_t, size_t, const void *)                 \
    ENQUEUE(EnqueueCopyBuffer, ON, cl_mem, cl_mem, size_t, size_t, size_t)                         \
    ENQUEUE(EnqueueFillBuffer, ON, cl_mem, const void *, size_t, size_t, size_t)                   \
    ENQUEUE(EnqueueReadBufferRect, ON, cl_mem, cl_bool, SIZES, SIZES, SIZES, size_t, size_t,       \
            size_t, size_t, void *)                                                                \
    ENQUEUE(EnqueueWriteBufferRect, ON, cl_mem, cl_bool, SIZES, SIZES, SIZES, size_t, size_t,      \
            size_t, size_t, const void *)                                                          \
    ENQUEUE(EnqueueCopyBufferRect, ON, cl_mem, cl_mem, SIZES, SIZES, SIZES, size_t, size_t,        \
            size_t, size_t)                                                                        \
    ENQUEUE(EnqueueReadImage, ON, cl_mem, cl_bool, SIZES, SIZES, size_t, size_t, void *)           \
    ENQUEUE(EnqueueWriteImage, ON, cl_mem, cl_bool, SIZES, SIZES, size_t, size_t, const void *)    \
    ENQUEUE(EnqueueUnmapMemObject, ON, cl_mem, void *)                                             \
    ENQUEUE(EnqueueMigrateMemObjects, ON, cl_uint, const cl_mem *, cl_mem_migration_flags)         \
    ENQUEUE(EnqueueMarkerWithWaitList, ON)                                                         \
    ENQUEUE(EnqueueBarrierWithWaitList, ON)                                                        \
    MAP(EnqueueMapBuffer, ON, cl_mem, cl_bool, cl_map_flags, size_t, size_t)
/* clang-format on */
