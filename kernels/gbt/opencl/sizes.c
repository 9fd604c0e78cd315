/* The sizes of the OpenCL trainer's buffers, and of its batches of trees. */
#include "kernels/gbt/cpu/bins.h"
#include "kernels/gbt/opencl/state.h"

/* What several classes may take beyond one. The fixed part lets the trees of a small table share
 * their launches, which are nearly all of its time. */
enum { BYTES_PER_ROW_AND_CLASS = 16, SPARE_BYTES = 32 << 20 };

size_t gbt_opencl_shared_bytes(enum shared_buffer buffer, struct gbt_shape shape,
                               const struct training *training)
{
    size_t pairs = (size_t)MAX_OF(shape.paths / 4, 1) * shape.trees;
    size_t histograms = pairs * shape.slabs * shape.slots * BIN_WORDS * sizeof(cl_int);
    size_t trees = (size_t)training->trees * training_outputs(training);
    const size_t bytes[SHARED_BUFFERS] = {
        [COUNTS] = histograms,
        [KEPT] = histograms,
        [CANDIDATES] = 2 * pairs * shape.slabs * sizeof(struct gbt_candidate),
        [COUNTED_CHILDREN] = sizeof(cl_uint) * shape.paths * shape.trees,
        [ROUNDS] = (training->trees + 1) * sizeof(struct gbt_round),
        [SPLITS] = trees * shape.paths * sizeof(cl_uint),
        [LEAVES] = trees * shape.paths * sizeof(cl_float),
    };
    return bytes[buffer];
}

size_t gbt_opencl_shard_bytes(enum shard_buffer buffer, struct gbt_shape shape,
                              const struct training *training, size_t rows)
{
    const size_t bytes[SHARD_BUFFERS] = {
        [BY_ROW] = rows * ROUND_UP((size_t)shape.columns, GBT_GROUP_COLUMNS),
        [BY_COLUMN] = rows * shape.columns,
        [TARGETS] = rows * sizeof(cl_float),
        [SCORES] = rows * training_outputs(training) * sizeof(cl_float),
        [SOFTMAXES] = training->classes ? rows * sizeof(cl_float2) : 0,
        [GRADIENTS] = rows * shape.trees * sizeof(cl_int2),
        [PATHS] = rows * shape.trees * sizeof(cl_ushort),
        [ROW_LIST] = rows * shape.trees * sizeof(cl_int4),
        [LIST_STARTS] = sizeof(cl_uint) * shape.paths * shape.trees,
        [LIST_SIZES] = sizeof(cl_uint) * shape.paths * shape.trees,
    };
    return bytes[buffer];
}

static struct gbt_opencl_needs needs_of(struct gbt_shape shape, const struct training *training,
                                        size_t rows)
{
    struct gbt_opencl_needs needs = {.host_bytes = MOST_STAGING_BYTES};
    for (enum shard_buffer buffer = 0; buffer < SHARD_BUFFERS; buffer++)
        needs.device_bytes += (double)gbt_opencl_shard_bytes(buffer, shape, training, rows);
    for (enum shared_buffer buffer = 0; buffer < SHARED_BUFFERS; buffer++) {
        double bytes = (double)gbt_opencl_shared_bytes(buffer, shape, training);
        needs.device_bytes += bytes;
        needs.unsplittable_bytes = MAX_OF(needs.unsplittable_bytes, bytes);
    }
    return needs;
}

/* The model is left out, as no size of batch changes it. Kernels count a batch's rows in 32 bits.
 */
static bool batch_fits(struct gbt_shape shape, struct training training, size_t rows)
{
    training.trees = 0;
    struct gbt_shape one_tree = shape;
    one_tree.trees = 1;
    double allowed = needs_of(one_tree, &(struct training){0}, rows).device_bytes + SPARE_BYTES +
                     (double)(rows * training.classes * BYTES_PER_ROW_AND_CLASS);
    return rows * shape.trees <= CL_INT_MAX &&
           needs_of(shape, &training, rows).device_bytes <= allowed;
}

/* The batch is sized for the bins that were asked for, so that it is known before the table is. */
struct gbt_shape gbt_opencl_shape(size_t rows, size_t columns, const struct training *training)
{
    unsigned outputs = training_outputs(training);
    struct gbt_shape shape = {.columns = (unsigned)columns,
                              .slabs = (unsigned)CEIL_DIV(columns, SLAB_COLUMNS),
                              .slots = gbt_slots_for(training->bins),
                              .paths = 1U << training->depth,
                              .trees = outputs};
    for (unsigned batches = 2; shape.trees > 1 && !batch_fits(shape, *training, rows); batches++)
        shape.trees = CEIL_DIV(outputs, batches);
    return shape;
}

struct gbt_shape gbt_opencl_next_batch(struct gbt_shape batch, unsigned outputs)
{
    batch.first_class += batch.trees;
    batch.trees = MIN_OF(batch.trees, outputs - batch.first_class);
    return batch;
}

struct gbt_opencl_needs gbt_opencl_needs(size_t rows, size_t columns,
                                         const struct training *training)
{
    return needs_of(gbt_opencl_shape(rows, columns, training), training, rows);
}
