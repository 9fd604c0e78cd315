/* Allocates and frees the OpenCL trainer's memory. */
#include "base/os/clock.h"
#include "base/text.h"
#include "kernels/gbt/cpu/bins.h"
#include "kernels/gbt/opencl/state.h"

#include <stdlib.h>

static bool clear(struct gbt_opencl *trainer, enum shared_buffer buffer, struct error *error)
{
    size_t words = gbt_opencl_shared_bytes(buffer, trainer->shape, &trainer->model->training) /
                   sizeof(cl_uint);
    cl_kernel kernel = opencl_kernel(
        trainer->program->program, "clear_words",
        OPENCL_ARGUMENTS(OPENCL_BUFFER(trainer->buffers[buffer]), OPENCL_UINT(words)), error);
    return gbt_opencl_run_once(trainer, kernel, words, error);
}

static bool clear_shared(struct gbt_opencl *trainer, struct error *error)
{
    for (enum shared_buffer buffer = 0; buffer < SHARED_BUFFERS; buffer++)
        if (!clear(trainer, buffer, error))
            return false;
    return opencl_write(trainer->session, trainer->buffers[ROUNDS], 0, sizeof(float),
                        &trainer->model->first_scale, error);
}

static bool create_shared(struct gbt_opencl *trainer, struct error *error)
{
    for (enum shared_buffer buffer = 0; buffer < SHARED_BUFFERS; buffer++) {
        size_t bytes = gbt_opencl_shared_bytes(buffer, trainer->shape, &trainer->model->training);
        if (bytes / sizeof(cl_uint) > CL_INT_MAX)
            return FAIL(error, ERROR_UNAVAILABLE,
                        "the histograms or the trees take %zu bytes, and the limit is 8 GiB",
                        bytes);
        trainer->buffers[buffer] = opencl_buffer(trainer->session, bytes, error);
        if (!trainer->buffers[buffer])
            return false;
    }
    return clear_shared(trainer, error);
}

static size_t shard_bytes(const struct gbt_opencl *trainer, enum shard_buffer buffer, size_t rows)
{
    return gbt_opencl_shard_bytes(buffer, trainer->shape, &trainer->model->training, rows);
}

static size_t rows_that_fit(const struct gbt_opencl *trainer)
{
    size_t widest_row = 1;
    for (enum shard_buffer buffer = 0; buffer < SHARD_BUFFERS; buffer++)
        widest_row =
            MAX_OF(widest_row, shard_bytes(trainer, buffer, 1) - shard_bytes(trainer, buffer, 0));
    return MAX_OF(trainer->session->limits.allocation_bytes / widest_row, 1);
}

/* A launch covers a shard, and a display's watchdog may allow it as little as 0.5 s. This gives a
 * GPU of four compute units 17M cells, which would fit that at a 40,000th of an H100's speed. */
static size_t rows_of_a_launch(const struct gbt_opencl *trainer)
{
    enum { CELLS_PER_ITEM = 4096 };
    if (!trainer->session->limits.may_have_watchdog)
        return SIZE_MAX;
    size_t cells_per_row = (size_t)trainer->shape.slabs * SLAB_COLUMNS * trainer->shape.trees;
    size_t cells = gbt_opencl_resident_items(trainer->session) * CELLS_PER_ITEM;
    return MAX_OF(cells / MAX_OF(cells_per_row, 1), 1);
}

static bool create_shard(struct gbt_opencl *trainer, size_t first_row, size_t end_row,
                         struct error *error)
{
    struct shard *shard = LIST_ADD(&trainer->shards, error);
    if (!shard)
        return false;
    shard->rows = (struct gbt_shard){.first_row = (unsigned)first_row,
                                     .rows = (unsigned)(end_row - first_row)};
    for (enum shard_buffer buffer = 0; buffer < SHARD_BUFFERS; buffer++) {
        size_t bytes = shard_bytes(trainer, buffer, shard->rows.rows);
        shard->buffers[buffer] = bytes ? opencl_buffer(trainer->session, bytes, error) : NULL;
        if (bytes && !shard->buffers[buffer])
            return false;
    }
    return true;
}

static bool create_shards(struct gbt_opencl *trainer, size_t rows, struct error *error)
{
    size_t most_rows = MIN_OF(rows_that_fit(trainer), rows_of_a_launch(trainer));
    size_t shards = CEIL_DIV(rows, most_rows);
    for (size_t i = 0; i < shards; i++)
        if (!create_shard(trainer, rows * i / shards, rows * (i + 1) / shards, error))
            return false;
    return true;
}

static bool copy_to_columns(struct gbt_opencl *trainer, const struct shard *shard,
                            struct error *error)
{
    cl_kernel kernel =
        opencl_kernel(trainer->program->program, "copy_to_columns",
                      OPENCL_ARGUMENTS(OPENCL_VALUE(trainer->shape), OPENCL_VALUE(shard->rows),
                                       OPENCL_BUFFER(shard->buffers[BY_ROW]),
                                       OPENCL_BUFFER(shard->buffers[BY_COLUMN])),
                      error);
    return gbt_opencl_run_once(trainer, kernel, shard->rows.rows, error);
}

/* Other programs may have taken the room for the values, and a kernel may take only smaller
 * work-groups than the histogram's. Neither is a fault. */
static bool was_refused(struct opencl_session *session, const struct error *cause)
{
    bool refused_group = session->refused_group != 0;
    session->refused_group = 0;
    return refused_group ||
           text_has(cause->message, opencl_status_name(CL_MEM_OBJECT_ALLOCATION_FAILURE));
}

static bool bin_somewhere(struct gbt_opencl *trainer, const struct table *table, struct pool *pool,
                          double *binning_s, struct error *error)
{
    if (gbt_opencl_should_bin(trainer, table)) {
        struct error cause = {0};
        trainer->was_binned_on_device =
            gbt_opencl_bin_on_device(trainer, table, pool, binning_s, &cause);
        if (trainer->was_binned_on_device)
            return true;
        if (!was_refused(trainer->session, &cause))
            return FAIL(error, cause.kind, "%s", cause.message);
    }
    return gbt_opencl_bin_on_host(trainer, table, pool, binning_s, error);
}

static bool bin_table(struct gbt_opencl *trainer, const struct table *table, struct pool *pool,
                      double *binning_s, struct error *error)
{
    bool ok = bin_somewhere(trainer, table, pool, binning_s, error);
    trainer->shape.slots = gbt_most_slots(trainer->model->edges, table->columns);
    LIST_EACH (shard, &trainer->shards)
        ok = ok && copy_to_columns(trainer, shard, error);
    return ok;
}

static bool prepare(struct gbt_opencl *trainer, const struct table *table,
                    const struct training *training, struct pool *pool, struct error *error)
{
    double start = clock_seconds();
    double binning_s = 0;
    trainer->shape = gbt_opencl_shape(table->rows, table->columns, training);
    bool ok = gbt_model_allocate(trainer->model, table, training, error) &&
              create_shards(trainer, table->rows, error) &&
              bin_table(trainer, table, pool, &binning_s, error) && create_shared(trainer, error) &&
              gbt_opencl_plan_steps(trainer, error) && opencl_finish(trainer->session, error);
    if (trainer->profile) {
        trainer->profile->seconds[GBT_PHASE_BINNING] += binning_s;
        trainer->profile->seconds[GBT_PHASE_UPLOAD] += clock_seconds() - start - binning_s;
    }
    return ok;
}

struct gbt_opencl *gbt_opencl_load(struct gbt_model *model, const struct table *table,
                                   const struct training *training,
                                   const struct gbt_program *program, struct pool *pool,
                                   struct gbt_profile *profile, struct error *error)
{
    struct gbt_opencl *trainer = allocate(1, sizeof *trainer, error);
    if (!trainer)
        return NULL;
    *trainer = (struct gbt_opencl){
        .model = model, .program = program, .session = program->session, .profile = profile};
    if (prepare(trainer, table, training, pool, error))
        return trainer;
    gbt_opencl_free(trainer);
    return NULL;
}

bool gbt_opencl_rewind(struct gbt_opencl *trainer, struct error *error)
{
    LIST_EACH (step, &trainer->steps)
        opencl_release_kernel(step->launch.kernel);
    trainer->steps.count = 0;
    trainer->model->grown = 0;
    return clear_shared(trainer, error) && gbt_opencl_plan_steps(trainer, error) &&
           opencl_finish(trainer->session, error);
}

static bool add_to_sum(struct gbt_opencl *trainer, const struct shard *shard,
                       enum shard_buffer buffer, cl_mem sum, struct error *error)
{
    cl_ulong words = shard_bytes(trainer, buffer, shard->rows.rows) / sizeof(cl_uint);
    cl_kernel kernel = opencl_kernel(trainer->program->program, "sum_words",
                                     OPENCL_ARGUMENTS(OPENCL_BUFFER(shard->buffers[buffer]),
                                                      OPENCL_VALUE(words), OPENCL_BUFFER(sum)),
                                     error);
    return gbt_opencl_run_once(trainer, kernel, MAX_OF((size_t)words, 1), error);
}

bool gbt_opencl_checksum(struct gbt_opencl *trainer, cl_uint *sum, struct error *error)
{
    static const enum shard_buffer table[] = {BY_ROW, BY_COLUMN, TARGETS};
    *sum = 0;
    cl_mem on_device = opencl_buffer(trainer->session, sizeof *sum, error);
    bool ok = on_device && opencl_write(trainer->session, on_device, 0, sizeof *sum, sum, error);
    LIST_EACH (shard, &trainer->shards)
        for (size_t i = 0; i < COUNT_OF(table); i++)
            ok = ok && add_to_sum(trainer, shard, table[i], on_device, error);
    ok = ok && opencl_read(trainer->session, on_device, 0, sizeof *sum, sum, error);
    opencl_release_buffer(on_device);
    return ok;
}

void gbt_opencl_free(struct gbt_opencl *trainer)
{
    if (!trainer)
        return;
    LIST_EACH (step, &trainer->steps)
        opencl_release_kernel(step->launch.kernel);
    LIST_EACH (shard, &trainer->shards)
        for (enum shard_buffer buffer = 0; buffer < SHARD_BUFFERS; buffer++)
            opencl_release_buffer(shard->buffers[buffer]);
    for (enum shared_buffer buffer = 0; buffer < SHARED_BUFFERS; buffer++)
        opencl_release_buffer(trainer->buffers[buffer]);
    free(trainer->steps.items);
    free(trainer->shards.items);
    free(trainer);
}
