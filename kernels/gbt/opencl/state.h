/* This is the state of the OpenCL trainer, which only the files of this folder see: its buffers on
 * the device, and the list of launches that grows one round. */
#pragma once

#include "kernels/gbt/opencl/layout.h"
#include "kernels/gbt/opencl/trainer.h"

enum { MOST_STAGING_BYTES = 16 << 20 };

enum shared_buffer {
    COUNTS,
    KEPT,
    CANDIDATES,
    COUNTED_CHILDREN,
    ROUNDS,
    SPLITS,
    LEAVES,
    SHARED_BUFFERS
};

enum shard_buffer {
    BY_ROW,
    BY_COLUMN,
    TARGETS,
    SCORES, /* [class][row] */
    SOFTMAXES,
    GRADIENTS, /* [tree of the batch][row] */
    PATHS,     /* the same */
    ROW_LIST,
    LIST_STARTS,
    LIST_SIZES,
    SHARD_BUFFERS,
};

/* A table that is too large for one allocation, or for one launch, is split by rows. All shards add
 * into the same counts. */
struct shard {
    struct gbt_shard rows;
    cl_mem buffers[SHARD_BUFFERS];
};

/* One launch of a round. Each has its own kernel object, so its arguments are set only once. */
struct step {
    struct opencl_launch launch;
    enum { TAKES_NO_ROUND, TAKES_THIS_ROUND, TAKES_NEXT_ROUND } first_argument;
};

struct gbt_opencl {
    struct gbt_model *model;
    const struct gbt_program *program;
    struct opencl_session *session;
    struct gbt_profile *profile;
    struct gbt_shape shape; /* of a round's first batch, and no other has more trees */
    bool was_binned_on_device;
    cl_mem buffers[SHARED_BUFFERS];
    LIST(struct shard) shards;
    LIST(struct step) steps;
};

/* sizes.c: the shape of the first batch, which has as many trees as memory allows. It has slots for
 * all the bins that were asked for. */
struct gbt_shape gbt_opencl_shape(size_t rows, size_t columns, const struct training *training);
/* sizes.c: the batch after this one, which has no trees if the round is over. */
struct gbt_shape gbt_opencl_next_batch(struct gbt_shape batch, unsigned outputs);

/* sizes.c: a buffer of 0 bytes is not needed. */
size_t gbt_opencl_shared_bytes(enum shared_buffer buffer, struct gbt_shape shape,
                               const struct training *training);
size_t gbt_opencl_shard_bytes(enum shard_buffer buffer, struct gbt_shape shape,
                              const struct training *training, size_t rows);

/* upload.c: bins the table on the host, into the shards' buffers. It adds to `binning_s` the time
 * that was not spent on sending. */
bool gbt_opencl_bin_on_host(struct gbt_opencl *trainer, const struct table *table,
                            struct pool *pool, double *binning_s, struct error *error);

/* device_bins.c: the same on the device, for a table that is best binned there. */
bool gbt_opencl_should_bin(const struct gbt_opencl *trainer, const struct table *table);
bool gbt_opencl_bin_on_device(struct gbt_opencl *trainer, const struct table *table,
                              struct pool *pool, double *binning_s, struct error *error);

/* Floats that the pool's threads make piece by piece, for a buffer. */
struct gbt_floats {
    cl_mem buffer;
    size_t count;
    void (*fill)(void *context, size_t first, size_t count, float *to);
    void (*meanwhile)(void *context); /* may be NULL; one thread runs it beside the others */
    void *context;
};

/* send.c: returns when all are on the device. It needs MOST_STAGING_BYTES of pinned memory. */
bool gbt_opencl_send(const struct gbt_opencl *trainer, const struct gbt_floats *floats,
                     struct pool *pool, struct error *error);

/* steps.c: how many work-items the device holds at once. */
size_t gbt_opencl_resident_items(const struct opencl_session *session);

/* steps.c: lists the launches of a round, and queues what comes before the first. */
bool gbt_opencl_plan_steps(struct gbt_opencl *trainer, struct error *error);

bool gbt_opencl_queue_step(struct gbt_opencl *trainer, const struct step *step, unsigned round,
                           struct error *error);

/* Queues a kernel that runs once, and releases it. NULL stands for a failure to make it. */
bool gbt_opencl_run_groups(struct gbt_opencl *trainer, cl_kernel kernel, size_t groups,
                           size_t group_size, struct error *error);

/* The same for a kernel that strides over its items. */
bool gbt_opencl_run_once(struct gbt_opencl *trainer, cl_kernel kernel, size_t items,
                         struct error *error);
