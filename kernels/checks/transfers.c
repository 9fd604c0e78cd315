/* Checks each way of moving data. A kernel changes the data between upload and download, so that a
 * driver cannot pass by returning a copy that never reached the device. */
#include "base/text.h"
#include "kernels/checks/context.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>

static const char SOURCE[] =
    "KERNEL add_index(__global uint *words) { words[get_global_id(0)] += get_global_id(0); }";

enum { WORDS = 1 << 18, BYTES = WORDS * sizeof(cl_uint), ODD_BYTES = 4099, FILL_WORD = 0x5A17C3E9 };

/* Gives a buffer that holds `words`. It may change `words` to say what the buffer holds. */
typedef cl_mem uploader(struct opencl_session *session, cl_uint *words, struct error *error);

static cl_mem by_write(struct opencl_session *session, cl_uint *words, struct error *error)
{
    cl_mem buffer = opencl_buffer(session, BYTES, error);
    /* In two parts, the second at an offset that is aligned to nothing. */
    if (buffer && opencl_write(session, buffer, 0, ODD_BYTES, words, error))
        opencl_write(session, buffer, ODD_BYTES, BYTES - ODD_BYTES, (char *)words + ODD_BYTES,
                     error);
    return buffer;
}

static cl_mem by_copy_at_creation(struct opencl_session *session, cl_uint *words,
                                  struct error *error)
{
    return opencl_buffer_with(session, CL_MEM_COPY_HOST_PTR, BYTES, words, error);
}

static cl_mem by_host_pointer(struct opencl_session *session, cl_uint *words, struct error *error)
{
    cl_uint *host_copy = memcpy(words + WORDS, words, BYTES);
    return opencl_buffer_with(session, CL_MEM_USE_HOST_PTR, BYTES, host_copy, error);
}

static bool copy_through_map(struct opencl_session *session, cl_mem buffer, cl_map_flags flags,
                             cl_uint *words, struct error *error)
{
    void *mapped = opencl_map(session, buffer, flags, BYTES, error);
    if (!mapped)
        return false;
    if (flags == CL_MAP_READ)
        memmove(words, mapped, BYTES);
    else
        memmove(mapped, words, BYTES);
    return opencl_unmap(session, buffer, mapped, error);
}

static cl_mem by_map(struct opencl_session *session, cl_uint *words, struct error *error)
{
    cl_mem buffer = opencl_buffer_with(session, CL_MEM_ALLOC_HOST_PTR, BYTES, NULL, error);
    if (buffer)
        copy_through_map(session, buffer, CL_MAP_WRITE, words, error);
    return buffer;
}

static cl_mem by_device_copy(struct opencl_session *session, cl_uint *words, struct error *error)
{
    cl_mem source = by_write(session, words, error);
    cl_mem buffer = source ? opencl_buffer(session, BYTES, error) : NULL;
    if (buffer && OPENCL_CALL(error, EnqueueCopyBuffer, session->queue, source, buffer, 0, 0, BYTES,
                              0, NULL, NULL))
        opencl_finish(session, error);
    opencl_release_buffer(source);
    return buffer;
}

static cl_mem by_fill(struct opencl_session *session, cl_uint *words, struct error *error)
{
    for (size_t i = 0; i < WORDS; i++)
        words[i] = FILL_WORD;
    cl_mem buffer = opencl_buffer(session, BYTES, error);
    if (buffer)
        OPENCL_CALL(error, EnqueueFillBuffer, session->queue, buffer, words, sizeof *words, 0,
                    BYTES, 0, NULL, NULL);
    return buffer;
}

static const struct path {
    const char *name;
    uploader *upload;
    bool reads_by_map;
} paths[] = {
    {"write_and_read", by_write, false},         {"copy_host_pointer", by_copy_at_creation, false},
    {"use_host_pointer", by_host_pointer, true}, {"map", by_map, true},
    {"device_copy", by_device_copy, false},      {"fill", by_fill, false},
};

static const char *attempt(const struct check_context *checker, cl_program program,
                           const void *test_case, double *figure, struct error *error)
{
    *figure = NAN;
    const struct path *path = test_case;
    /* The thirds hold what is sent, the memory of `by_host_pointer`, and what comes back. */
    cl_uint *sent = allocate(3, BYTES, error);
    if (!sent)
        return NULL;
    cl_uint *found = sent + (size_t)2 * WORDS;
    for (size_t i = 0; i < WORDS; i++)
        sent[i] = check_pattern(i + (size_t)(path - paths) * WORDS);
    cl_mem buffer = path->upload(checker->session, sent, error);
    bool ran =
        error->kind == ERROR_NONE &&
        check_run_kernel(checker, program, "add_index", WORDS / check_group_size(checker),
                         OPENCL_ARGUMENTS(OPENCL_BUFFER(buffer)), error) &&
        (path->reads_by_map ? copy_through_map(checker->session, buffer, CL_MAP_READ, found, error)
                            : opencl_read(checker->session, buffer, 0, BYTES, found, error));
    const char *mismatch = NULL;
    for (cl_uint i = 0; ran && !mismatch && i < WORDS; i++)
        if (found[i] != sent[i] + i)
            mismatch = text_format("element %u is %u, not %u", i, found[i], sent[i] + i);
    opencl_release_buffer(buffer);
    free(sent);
    return mismatch;
}

/* Memory fresh from the system is zero anyway, so a used buffer is released just before. */
static bool check_new_buffers(const struct check_context *checker, struct error *error)
{
    enum { TRIES = 4 };
    cl_uint *words = allocate(1, BYTES, error);
    bool zeroed = true;
    for (int i = 0; words && i < TRIES && error->kind == ERROR_NONE; i++) {
        memset(words, 0xC5, BYTES);
        opencl_release_buffer(by_write(checker->session, words, error));
        cl_mem fresh = opencl_buffer(checker->session, BYTES, error);
        if (fresh && opencl_read(checker->session, fresh, 0, BYTES, words, error))
            for (size_t at = 0; at < WORDS; at++)
                if (words[at] != 0)
                    zeroed = false;
        opencl_release_buffer(fresh);
    }
    free(words);
    if (error->kind == ERROR_NONE)
        check_record(checker, "new_buffers", NAN, NULL,
                     zeroed ? "came zeroed" : "did not come zeroed", error);
    return error->kind == ERROR_NONE;
}

bool check_transfers(const struct check_context *checker, struct error *error)
{
    struct check_program programs = {.source = SOURCE};
    bool ok = true;
    for (size_t i = 0; ok && i < COUNT_OF(paths); i++)
        ok = check_known_answer(checker, &programs, text_format("transfers.%s", paths[i].name),
                                NULL, attempt, &paths[i], error);
    check_program_free(&programs);
    return ok && check_new_buffers(checker, error);
}
