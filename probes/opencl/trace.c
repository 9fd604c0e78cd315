#include "probes/opencl/trace.h"

#include "base/intern.h"
#include "base/os/file.h"
#include "probes/opencl/loader.h"

#include <errno.h>
#include <jansson.h>
#include <stdarg.h>
#include <stdio.h>
#include <string.h>

enum { MAX_OBJECTS = 4096, MAX_TRACE_BYTES = 32 << 20, BYTES_PER_LINE = 24 };

static FILE *out;
static const char *notes_path;
static struct trace_notes notes;
static struct opencl_api real;

/* The reproducer's `o[i]`. Slot 0 stays NULL. */
static void *objects[MAX_OBJECTS];
static const char *kernel_names[MAX_OBJECTS] = {"no kernel"};

PRINTF_LIKE(1) static void emit(const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    if (out) {
        vfprintf(out, format, arguments);
        fflush(out);
    }
    va_end(arguments);
}

static const char *notes_beside(const char *path)
{
    return text_format("%s.json", path);
}

static void save_notes(void)
{
    json_t *json = json_pack("[bbs?]", notes.is_unusable, notes.has_answer, notes.last_kernel);
    if (out)
        json_dump_file(json, notes_path, 0);
    json_decref(json);
}

struct trace_notes trace_read_notes(const char *path)
{
    json_t *json = json_load_file(notes_beside(path), 0, NULL);
    struct trace_notes read = {.is_unusable = json_is_true(json_array_get(json, 0)),
                               .has_answer = json_is_true(json_array_get(json, 1)),
                               .last_kernel =
                                   text_copy(json_string_value(json_array_get(json, 2)))};
    json_decref(json);
    return read;
}

bool trace_is_running(void)
{
    return out != NULL;
}

void trace_end(void)
{
    if (out)
        fclose(out);
    out = NULL;
}

static void abandon_trace(void)
{
    notes.is_unusable = true;
    save_notes();
    trace_end();
}

static void end_with_answer(void)
{
    notes.has_answer = true;
    save_notes();
    trace_end();
}

static int slot_of(const void *object)
{
    for (int slot = 1; object && slot < MAX_OBJECTS; slot++)
        if (objects[slot] == object)
            return slot;
    return 0;
}

static int unused_slot(void)
{
    for (int slot = 1; slot < MAX_OBJECTS; slot++)
        if (!objects[slot])
            return slot;
    abandon_trace();
    return 0;
}

/* A call that failed here too may be the fault, or one that the caller was ready for. */
static cl_int emit_check(cl_int status)
{
    emit(status == CL_SUCCESS ? "    CHECK();\n" : "    CHECK_REFUSED();\n");
    return status;
}

static void *record_object(int slot, void *object, const cl_int *status)
{
    objects[slot] = slot ? object : NULL;
    emit_check(*status);
    return object;
}

/* Opens a block in which `data` holds the bytes. C fills in the zeros at the end. */
static void open_data(const void *data, size_t size)
{
    const unsigned char *bytes = data;
    size_t used = size;
    while (used > 0 && bytes[used - 1] == 0)
        used--;
    if (out && (size_t)ftell(out) + 4 * used > MAX_TRACE_BYTES)
        abandon_trace();
    emit("    { static const char data[%zu] = \"", size + 1);
    for (size_t i = 0; out && i < used; i++) {
        if (i > 0 && i % BYTES_PER_LINE == 0)
            fputs("\"\n      \"", out);
        fprintf(out, "\\x%02x", bytes[i]);
    }
    emit("\";\n");
}

static void emit_string(const char *text)
{
    emit("\"");
    for (; out && *text; text++)
        if (*text == '\n')
            fputs("\\n\"\n      \"", out);
        else
            fprintf(out, "%s%c", strchr("\"\\?", *text) ? "\\" : "", *text);
    emit("\"");
}

static cl_context create_context(const cl_context_properties *properties, cl_uint count,
                                 const cl_device_id *devices,
                                 void (*notify)(const char *, const void *, size_t, void *),
                                 void *data, cl_int *status)
{
    int slot = unused_slot();
    emit("    o[%d] = clCreateContext(NULL, 1, &device, NULL, NULL, &status);\n", slot);
    return record_object(slot, real.CreateContext(properties, count, devices, notify, data, status),
                         status);
}

static cl_command_queue create_queue(cl_context context, cl_device_id device,
                                     cl_command_queue_properties properties, cl_int *status)
{
    int slot = unused_slot();
    emit("    o[%d] = clCreateCommandQueue(o[%d], device, %u, &status);\n", slot, slot_of(context),
         (unsigned)properties);
    return record_object(slot, real.CreateCommandQueue(context, device, properties, status),
                         status);
}

static cl_program create_program(cl_context context, cl_uint count, const char **sources,
                                 const size_t *lengths, cl_int *status)
{
    int slot = unused_slot();
    emit("    { static const char *sources[] = {\n      ");
    for (cl_uint i = 0; i < count; i++) {
        emit_string(sources[i]);
        emit(",\n      ");
    }
    emit("};\n      o[%d] = clCreateProgramWithSource(o[%d], %u, sources, NULL, &status); }\n",
         slot, slot_of(context), count);
    return record_object(
        slot, real.CreateProgramWithSource(context, count, sources, lengths, status), status);
}

static cl_int build_program(cl_program program, cl_uint count, const cl_device_id *devices,
                            const char *options, void (*notify)(cl_program, void *), void *data)
{
    emit("    status = clBuildProgram(o[%d], 1, &device, ", slot_of(program));
    emit_string(options);
    emit(", NULL, NULL);\n");
    return emit_check(real.BuildProgram(program, count, devices, options, notify, data));
}

static cl_kernel create_kernel(cl_program program, const char *name, cl_int *status)
{
    int slot = unused_slot();
    kernel_names[slot] = intern(name);
    emit("    o[%d] = clCreateKernel(o[%d], \"%s\", &status);\n", slot, slot_of(program), name);
    return record_object(slot, real.CreateKernel(program, name, status), status);
}

static cl_int set_argument(cl_kernel kernel, cl_uint index, size_t size, const void *value)
{
    void *object = NULL;
    if (value && size == sizeof object)
        memcpy(&object, value, size);
    if (!value || slot_of(object)) {
        emit("    status = clSetKernelArg(o[%d], %u, sizeof(cl_mem), &o[%d]);\n", slot_of(kernel),
             index, slot_of(object));
    } else {
        open_data(value, size);
        emit("      status = clSetKernelArg(o[%d], %u, %zu, data); }\n", slot_of(kernel), index,
             size);
    }
    return emit_check(real.SetKernelArg(kernel, index, size, value));
}

static cl_mem create_buffer(cl_context context, cl_mem_flags flags, size_t size, void *host,
                            cl_int *status)
{
    int slot = unused_slot();
    if (flags != CL_MEM_READ_WRITE)
        abandon_trace();
    emit("    o[%d] = clCreateBuffer(o[%d], CL_MEM_READ_WRITE, %zu, NULL, &status);\n", slot,
         slot_of(context), size);
    return record_object(slot, real.CreateBuffer(context, flags, size, host, status), status);
}

static cl_int write_buffer(cl_command_queue queue, cl_mem buffer, cl_bool blocking, size_t offset,
                           size_t size, const void *from, cl_uint waits, const cl_event *wait_for,
                           cl_event *event)
{
    open_data(from, size);
    emit("      status = clEnqueueWriteBuffer(o[%d], o[%d], CL_TRUE, %zu, %zu, data, 0, NULL, "
         "NULL); }\n",
         slot_of(queue), slot_of(buffer), offset, size);
    return emit_check(real.EnqueueWriteBuffer(queue, buffer, blocking, offset, size, from, waits,
                                              wait_for, event));
}

static cl_int read_buffer(cl_command_queue queue, cl_mem buffer, cl_bool blocking, size_t offset,
                          size_t size, void *to, cl_uint waits, const cl_event *wait_for,
                          cl_event *event)
{
    emit(
        "    status = clEnqueueReadBuffer(o[%d], o[%d], CL_TRUE, %zu, %zu, room_for(%zu), 0, NULL, "
        "NULL);\n",
        slot_of(queue), slot_of(buffer), offset, size, size);
    return emit_check(
        real.EnqueueReadBuffer(queue, buffer, blocking, offset, size, to, waits, wait_for, event));
}

static cl_int fill_buffer(cl_command_queue queue, cl_mem buffer, const void *pattern,
                          size_t pattern_size, size_t offset, size_t size, cl_uint waits,
                          const cl_event *wait_for, cl_event *event)
{
    open_data(pattern, pattern_size);
    emit(
        "      status = clEnqueueFillBuffer(o[%d], o[%d], data, %zu, %zu, %zu, 0, NULL, NULL); }\n",
        slot_of(queue), slot_of(buffer), pattern_size, offset, size);
    return emit_check(real.EnqueueFillBuffer(queue, buffer, pattern, pattern_size, offset, size,
                                             waits, wait_for, event));
}

static cl_int launch(cl_command_queue queue, cl_kernel kernel, cl_uint dimensions,
                     const size_t *offset, const size_t *items, const size_t *group, cl_uint waits,
                     const cl_event *wait_for, cl_event *event)
{
    int slot = event ? unused_slot() : 0;
    notes.last_kernel = kernel_names[slot_of(kernel)];
    save_notes();
    emit("    // %s\n", notes.last_kernel);
    emit("    status = clEnqueueNDRangeKernel(o[%d], o[%d], 1, NULL, &(size_t){%zu}, "
         "&(size_t){%zu}, 0, NULL, event_in(%d));\n",
         slot_of(queue), slot_of(kernel), *items, *group, slot);
    cl_int status = real.EnqueueNDRangeKernel(queue, kernel, dimensions, offset, items, group,
                                              waits, wait_for, event);
    record_object(slot, event && status == CL_SUCCESS ? *event : NULL, &status);
    return status;
}

/* clang-format off */
#define ON_ONE_OBJECT(X)                                                                           \
    X(Flush, cl_command_queue, false) X(Finish, cl_command_queue, false)                           \
    X(ReleaseContext, cl_context, true) X(ReleaseCommandQueue, cl_command_queue, true)             \
    X(ReleaseProgram, cl_program, true) X(ReleaseKernel, cl_kernel, true)                          \
    X(ReleaseMemObject, cl_mem, true) X(ReleaseEvent, cl_event, true)
#define DEFINE(name, handle, releases)                                                             \
    static cl_int on_##name(handle object)                                                         \
    {                                                                                              \
        int slot = slot_of(object);                                                                \
        emit("    status = cl" #name "(o[%d]);\n", slot);                                          \
        if (releases)                                                                              \
            objects[slot] = NULL;                                                                  \
        return emit_check(real.name(object));                                                      \
    }
#define INSTALL(name, handle, releases) cl.name = on_##name;
ON_ONE_OBJECT(DEFINE)
/* clang-format on */

bool trace_begin(const char *path, struct error *error)
{
    if (!opencl_load(error))
        return false;
    out = file_open_to_write(path);
    if (!out)
        return FAIL(error, ERROR_UNAVAILABLE, "cannot write %s: %s", path, strerror(errno));
    notes_path = intern(notes_beside(path));
    save_notes();
    real = cl;
    cl.CreateContext = create_context;
    cl.CreateCommandQueue = create_queue;
    cl.CreateProgramWithSource = create_program;
    cl.BuildProgram = build_program;
    cl.CreateKernel = create_kernel;
    cl.SetKernelArg = set_argument;
    cl.CreateBuffer = create_buffer;
    cl.EnqueueWriteBuffer = write_buffer;
    cl.EnqueueReadBuffer = read_buffer;
    cl.EnqueueFillBuffer = fill_buffer;
    cl.EnqueueNDRangeKernel = launch;
    ON_ONE_OBJECT(INSTALL)
    return true;
}

void trace_cycle(void)
{
    emit("}\n\n#define HAS_CYCLE\nstatic void cycle(void)\n{\n");
}

void trace_expect_bytes(const void *expected, size_t bytes)
{
    trace_expect_best(0, 1, bytes, expected, bytes);
}

void trace_expect_real(size_t index, size_t size, double value, double tolerance)
{
    emit("    expect_real(%zu, %zu, %a, %a);\n", index, size, value, tolerance);
    end_with_answer();
}

void trace_expect_best(size_t first, size_t count, size_t size, const void *expected, size_t bytes)
{
    open_data(expected, bytes);
    emit("      expect_bytes(best_of(%zu, %zu, %zu), data, %zu); }\n", first, count, size, bytes);
    end_with_answer();
}
