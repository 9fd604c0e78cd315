/* A session is an OpenCL context and an in-order queue on one device. The functions here wrap the
 * OpenCL calls that treeprobe makes on a session, and turn a failed call into an error that names
 * the call. */
#pragma once

#include "probes/opencl/enumerate.h"

struct opencl_limits {
    cl_uint compute_units;
    size_t work_group_size;
    cl_ulong allocation_bytes, global_bytes, local_bytes;
    size_t items_per_compute_unit; /* enough to hide the latency of memory */
    bool shares_host_memory;
    bool may_have_watchdog; /* which resets a GPU whose launch takes too long */
};

/* A command whose time on the device is still to be added to `seconds`. */
struct opencl_timing {
    cl_event event;
    double *seconds;
};

struct opencl_session {
    struct opencl_device device;
    struct opencl_limits limits;
    cl_context context;
    cl_command_queue queue;
    bool profiling;
    size_t refused_group; /* the size of work-group that the device last refused, or 0 */
    LIST(struct opencl_timing) timings;
};

struct opencl_argument {
    size_t size;
    const void *value;
};

#define OPENCL_BUFFER(buffer) ((struct opencl_argument){.size = sizeof(cl_mem), .value = &(buffer)})
#define OPENCL_VALUE(object) ((struct opencl_argument){.size = sizeof(object), .value = &(object)})
#define OPENCL_UINT(number)                                                                        \
    ((struct opencl_argument){.size = sizeof(cl_uint), .value = &(cl_uint){(cl_uint)(number)}})

/* Expands to two parameters: the list of arguments, and its length. */
#define OPENCL_ARGUMENTS(...)                                                                      \
    (struct opencl_argument[]){__VA_ARGS__},                                                       \
        sizeof((struct opencl_argument[]){__VA_ARGS__}) / sizeof(struct opencl_argument)

struct opencl_launch {
    cl_kernel kernel;
    size_t groups, group_size;
    double *seconds; /* may be NULL; when profiling, `opencl_finish` adds the launch's time */
};

bool opencl_open(struct opencl_session *session, const char *device_id, bool profiling,
                 struct error *error);
void opencl_close(struct opencl_session *session);

/* `sources` ends with NULL. A failure's message holds the start of the build log. */
cl_program opencl_build(struct opencl_session *session, const char *const *sources,
                        const char *options, struct error *error);

cl_kernel opencl_kernel(cl_program program, const char *name,
                        const struct opencl_argument *arguments, size_t count, struct error *error);
bool opencl_set_argument(cl_kernel kernel, cl_uint index, struct opencl_argument argument,
                         struct error *error);

/* A new buffer's contents are undefined. */
cl_mem opencl_buffer(struct opencl_session *session, size_t bytes, struct error *error);
cl_mem opencl_buffer_with(struct opencl_session *session, cl_mem_flags flags, size_t bytes,
                          void *host, struct error *error);
/* Also gives the driver's status, for a caller that must tell one refusal from another. */
cl_mem opencl_buffer_and_status(struct opencl_session *session, size_t bytes, cl_int *status,
                                struct error *error);
void opencl_release_buffer(cl_mem buffer);
void opencl_release_kernel(cl_kernel kernel);
void opencl_release_program(cl_program program);

/* These two wait for the transfer. */
bool opencl_write(struct opencl_session *session, cl_mem buffer, size_t offset, size_t bytes,
                  const void *from, struct error *error);
bool opencl_read(struct opencl_session *session, cl_mem buffer, size_t offset, size_t bytes,
                 void *to, struct error *error);

/* These two wait until the buffer is mapped or unmapped. */
void *opencl_map(struct opencl_session *session, cl_mem buffer, cl_map_flags flags, size_t bytes,
                 struct error *error);
bool opencl_unmap(struct opencl_session *session, cl_mem buffer, void *mapped, struct error *error);

/* Halves `wanted`, a power of two, until the device takes it as a work-group. */
size_t opencl_group_within(const struct opencl_session *session, size_t wanted);

/* A kernel may take only smaller work-groups than its device states, as on a Mali. If a launch was
 * refused for that, this lowers the session's limit and gives true. The caller then starts again.
 */
bool opencl_shrink_groups(struct opencl_session *session);

bool opencl_launch(struct opencl_session *session, struct opencl_launch launch,
                   struct error *error);
bool opencl_launch_with_event(struct opencl_session *session, struct opencl_launch launch,
                              cl_event *event, struct error *error);
bool opencl_finish(struct opencl_session *session, struct error *error);
