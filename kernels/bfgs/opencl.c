/* The inverse Hessian on a device, split by rows where it exceeds one allocation. */
#include "base/os/embed.h"
#include "base/text.h"
#include "kernels/bfgs/bfgs.h"

#include <stdlib.h>
#include <string.h>

EMBED_TEXT(update_source, "kernels/bfgs/update.cl");

enum { GROUP_ROWS = 2 };

struct part {
    cl_mem rows;
    cl_kernel set_diagonal, update;
    size_t groups;
};

struct matrix {
    struct opencl_session *session;
    size_t n;
    cl_mem vectors, product;
    cl_mem staging; /* pinned, as the transfers are small and each iteration waits for them */
    double *staged;
    LIST(struct part) parts;
};

static size_t group_size(const struct opencl_session *session)
{
    return opencl_group_within(session, 256);
}

cl_program bfgs_build(struct opencl_session *session, struct error *error)
{
    cl_device_fp_config doubles = 0;
    cl.GetDeviceInfo(session->device.device, CL_DEVICE_DOUBLE_FP_CONFIG, sizeof doubles, &doubles,
                     NULL);
    if (!doubles) {
        error_set(error, ERROR_UNAVAILABLE, "the device has no fp64");
        return NULL;
    }
    return opencl_build(session, (const char *[]){update_source, NULL},
                        text_format("-cl-std=CL1.2 -DGROUP=%zu", group_size(session)), error);
}

static bool launch_part(const struct matrix *matrix, const struct part *part, cl_kernel kernel,
                        struct error *error)
{
    struct opencl_launch launch = {
        .kernel = kernel, .groups = part->groups, .group_size = group_size(matrix->session)};
    return opencl_launch(matrix->session, launch, error);
}

static bool set_diagonal(void *state, double value, struct error *error)
{
    const struct matrix *matrix = state;
    LIST_EACH (part, &matrix->parts)
        if (!opencl_set_argument(part->set_diagonal, 0, OPENCL_VALUE(value), error) ||
            !launch_part(matrix, part, part->set_diagonal, error))
            return false;
    return opencl_finish(matrix->session, error);
}

static bool update(void *state, const double *vectors, double *product, struct error *error)
{
    const struct matrix *matrix = state;
    size_t bytes = matrix->n * sizeof(double);
    memcpy(matrix->staged, vectors, 3 * bytes);
    bool ok = OPENCL_CALL(error, EnqueueWriteBuffer, matrix->session->queue, matrix->vectors,
                          CL_FALSE, 0, 3 * bytes, matrix->staged, 0, NULL, NULL);
    LIST_EACH (part, &matrix->parts)
        ok = ok && launch_part(matrix, part, part->update, error);
    ok = ok && opencl_read(matrix->session, matrix->product, 0, bytes, matrix->staged, error);
    memcpy(product, matrix->staged, bytes);
    return ok;
}

static void free_matrix(void *state)
{
    struct matrix *matrix = state;
    if (matrix->staged)
        opencl_unmap(matrix->session, matrix->staging, matrix->staged, &(struct error){0});
    LIST_EACH (part, &matrix->parts) {
        opencl_release_kernel(part->set_diagonal);
        opencl_release_kernel(part->update);
        opencl_release_buffer(part->rows);
    }
    opencl_release_buffer(matrix->vectors);
    opencl_release_buffer(matrix->product);
    opencl_release_buffer(matrix->staging);
    free(matrix->parts.items);
    free(matrix);
}

static bool add_part(struct matrix *matrix, cl_program program, size_t first_row, size_t rows,
                     struct error *error)
{
    struct part *part = LIST_ADD(&matrix->parts, error);
    if (!part)
        return false;
    part->rows = opencl_buffer(matrix->session, rows * matrix->n * sizeof(double), error);
    if (!part->rows)
        return false;
    double unset = 0;
    part->groups = rows / GROUP_ROWS;
    part->set_diagonal =
        opencl_kernel(program, "set_diagonal",
                      OPENCL_ARGUMENTS(OPENCL_VALUE(unset), OPENCL_BUFFER(part->rows),
                                       OPENCL_UINT(matrix->n), OPENCL_UINT(first_row)),
                      error);
    part->update =
        opencl_kernel(program, "update",
                      OPENCL_ARGUMENTS(OPENCL_BUFFER(matrix->vectors), OPENCL_BUFFER(part->rows),
                                       OPENCL_UINT(matrix->n), OPENCL_UINT(first_row),
                                       OPENCL_BUFFER(matrix->product)),
                      error);
    return part->set_diagonal && part->update;
}

bool bfgs_matrix_on_device(struct bfgs_matrix *matrix, size_t n, struct opencl_session *session,
                           cl_program program, struct error *error)
{
    struct matrix *self = allocate(1, sizeof *self, error);
    *matrix = (struct bfgs_matrix){
        .state = self, .set_diagonal = set_diagonal, .update = update, .free = free_matrix};
    if (!self)
        return false;
    size_t bytes = n * sizeof(double);
    *self = (struct matrix){
        .session = session,
        .n = n,
        .vectors = opencl_buffer(session, 3 * bytes, error),
        .product = opencl_buffer(session, bytes, error),
        .staging = opencl_buffer_with(session, CL_MEM_ALLOC_HOST_PTR, 3 * bytes, NULL, error)};
    if (error->kind == ERROR_NONE)
        self->staged =
            opencl_map(session, self->staging, CL_MAP_READ | CL_MAP_WRITE, 3 * bytes, error);
    size_t rows_that_fit =
        MAX_OF(session->limits.allocation_bytes / bytes / GROUP_ROWS, 1) * GROUP_ROWS;
    bool ok = self->staged != NULL;
    for (size_t row = 0; ok && row < n; row += rows_that_fit)
        ok = add_part(self, program, row, MIN_OF(rows_that_fit, n - row), error);
    /* An update by zeros changes nothing, and lets a driver compile for this launch size. */
    double *zeros = ok ? allocate(3, bytes, error) : NULL;
    ok = zeros && set_diagonal(self, 1, error) && update(self, zeros, zeros, error);
    free(zeros);
    return ok;
}
