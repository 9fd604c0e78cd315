/* Allocates, fills and frees the OpenCL trainer's memory. */
#include "base/os/clock.h"
#include "base/os/pages.h"
#include "kernels/gbt/cpu/bins.h"
#include "kernels/gbt/opencl/state.h"

#include <stdlib.h>

static struct gbt_shape shape_of(size_t columns, unsigned slots, unsigned depth)
{
    return (struct gbt_shape){.columns = (unsigned)columns,
                              .slabs = (unsigned)CEIL_DIV(columns, SLAB_COLUMNS),
                              .slots = slots,
                              .paths = 1U << depth};
}

static size_t shared_bytes(enum shared_buffer buffer, struct gbt_shape shape, size_t trees)
{
    size_t pairs = MAX_OF(shape.paths / 4, 1);
    size_t histograms = pairs * shape.slabs * shape.slots * BIN_WORDS * sizeof(cl_int);
    const size_t bytes[SHARED_BUFFERS] = {
        [COUNTS] = histograms,
        [KEPT] = histograms,
        [CANDIDATES] = 2 * pairs * shape.slabs * sizeof(struct gbt_candidate),
        [COUNTED_CHILDREN] = shape.paths * sizeof(cl_uint),
        [ROUNDS] = (trees + 1) * sizeof(struct gbt_round),
        [SPLITS] = trees * shape.paths * sizeof(cl_uint),
        [LEAVES] = trees * shape.paths * sizeof(cl_float),
    };
    return bytes[buffer];
}

static size_t shard_bytes(enum shard_buffer buffer, struct gbt_shape shape, size_t rows)
{
    const size_t bytes[SHARD_BUFFERS] = {
        [BY_ROW] = rows * ROUND_UP((size_t)shape.columns, GBT_GROUP_COLUMNS),
        [BY_COLUMN] = rows * shape.columns,
        [TARGETS] = rows * sizeof(cl_float),
        [SCORES] = rows * sizeof(cl_float),
        [GRADIENTS] = rows * sizeof(cl_int2),
        [PATHS] = rows * sizeof(cl_ushort),
        [ROW_LIST] = rows * sizeof(cl_int4),
        [LIST_STARTS] = shape.paths * sizeof(cl_uint),
        [LIST_SIZES] = shape.paths * sizeof(cl_uint),
    };
    return bytes[buffer];
}

struct gbt_opencl_needs gbt_opencl_needs(size_t rows, size_t columns,
                                         const struct training *training)
{
    struct gbt_shape shape = shape_of(columns, gbt_slots_for(training->bins), training->depth);
    struct gbt_opencl_needs needs = {.host_bytes = (double)(shard_bytes(BY_ROW, shape, rows) +
                                                            shard_bytes(TARGETS, shape, rows))};
    for (enum shard_buffer buffer = 0; buffer < SHARD_BUFFERS; buffer++)
        needs.device_bytes += (double)shard_bytes(buffer, shape, rows);
    for (enum shared_buffer buffer = 0; buffer < SHARED_BUFFERS; buffer++) {
        double bytes = (double)shared_bytes(buffer, shape, training->trees);
        needs.device_bytes += bytes;
        needs.unsplittable_bytes = MAX_OF(needs.unsplittable_bytes, bytes);
    }
    return needs;
}

static bool clear(struct gbt_opencl *trainer, enum shared_buffer buffer, struct error *error)
{
    size_t words =
        shared_bytes(buffer, trainer->shape, trainer->model->training.trees) / sizeof(cl_uint);
    cl_kernel kernel = opencl_kernel(
        trainer->program->program, "clear_words",
        OPENCL_ARGUMENTS(OPENCL_BUFFER(trainer->buffers[buffer]), OPENCL_UINT(words)), error);
    return gbt_opencl_run_once(trainer, kernel, words, error);
}

static bool create_shared(struct gbt_opencl *trainer, struct error *error)
{
    for (enum shared_buffer buffer = 0; buffer < SHARED_BUFFERS; buffer++) {
        size_t bytes = shared_bytes(buffer, trainer->shape, trainer->model->training.trees);
        if (bytes / sizeof(cl_uint) > CL_INT_MAX)
            return FAIL(error, ERROR_UNAVAILABLE,
                        "the histograms or the trees take %zu bytes, and the limit is 8 GiB",
                        bytes);
        trainer->buffers[buffer] = opencl_buffer(trainer->session, bytes, error);
        if (!trainer->buffers[buffer] || !clear(trainer, buffer, error))
            return false;
    }
    return opencl_write(trainer->session, trainer->buffers[ROUNDS], 0, sizeof(float),
                        &trainer->model->first_scale, error);
}

static bool upload_shard(struct gbt_opencl *trainer, struct shard *shard,
                         const struct gbt_bins *bins, const float *targets, struct error *error)
{
    size_t rows = shard->rows.rows;
    for (enum shard_buffer buffer = 0; buffer < SHARD_BUFFERS; buffer++) {
        shard->buffers[buffer] =
            opencl_buffer(trainer->session, shard_bytes(buffer, trainer->shape, rows), error);
        if (!shard->buffers[buffer])
            return false;
    }
    for (size_t group = 0; group < bins->groups; group++) {
        size_t bytes = rows * GBT_GROUP_COLUMNS;
        size_t from = (group * bins->rows + shard->rows.first_row) * GBT_GROUP_COLUMNS;
        if (!opencl_write(trainer->session, shard->buffers[BY_ROW], group * bytes, bytes,
                          bins->by_row + from, error))
            return false;
    }
    if (!opencl_write(trainer->session, shard->buffers[TARGETS], 0, rows * sizeof *targets,
                      targets + shard->rows.first_row, error))
        return false;
    cl_kernel kernel =
        opencl_kernel(trainer->program->program, "copy_to_columns",
                      OPENCL_ARGUMENTS(OPENCL_VALUE(trainer->shape), OPENCL_VALUE(shard->rows),
                                       OPENCL_BUFFER(shard->buffers[BY_ROW]),
                                       OPENCL_BUFFER(shard->buffers[BY_COLUMN])),
                      error);
    return gbt_opencl_run_once(trainer, kernel, rows, error);
}

static bool upload(struct gbt_opencl *trainer, const struct gbt_bins *bins, const float *targets,
                   struct error *error)
{
    trainer->shape = shape_of(bins->columns, bins->slots, trainer->model->training.depth);
    size_t rows_that_fit =
        trainer->session->limits.allocation_bytes / shard_bytes(BY_ROW, trainer->shape, 1);
    size_t shards = CEIL_DIV(bins->rows, MAX_OF(rows_that_fit, 1));
    for (size_t i = 0; i < shards; i++) {
        struct shard *shard = LIST_ADD(&trainer->shards, error);
        if (!shard)
            return false;
        shard->rows.first_row = (unsigned)(bins->rows * i / shards);
        shard->rows.rows = (unsigned)(bins->rows * (i + 1) / shards) - shard->rows.first_row;
        if (!upload_shard(trainer, shard, bins, targets, error))
            return false;
    }
    return create_shared(trainer, error) && gbt_opencl_plan_steps(trainer, error) &&
           opencl_finish(trainer->session, error);
}

static bool prepare(struct gbt_opencl *trainer, const struct table *table,
                    const struct training *training, struct pool *pool, struct error *error)
{
    double start = clock_seconds();
    struct gbt_bins bins = {0};
    float *targets = pages_allocate(table->rows, sizeof *targets, error);
    bool ok = targets && gbt_model_start(trainer->model, table, training, pool, error) &&
              gbt_bins_make(&bins, table, trainer->model->edges, GBT_FOR_DEVICE, gbt_find_loops(""),
                            pool, error);
    if (ok)
        gbt_model_scale_targets(trainer->model, table, targets, pool);
    double binned = clock_seconds();
    ok = ok && upload(trainer, &bins, targets, error);
    gbt_bins_free(&bins);
    pages_free(targets);
    if (trainer->profile) {
        trainer->profile->seconds[GBT_PHASE_BINNING] += binned - start;
        trainer->profile->seconds[GBT_PHASE_UPLOAD] += clock_seconds() - binned;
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
