/* This is the state of the OpenCL trainer, which only the files of this folder see: its buffers on
 * the device, and the list of launches that grows one tree. */
#pragma once

#include "kernels/gbt/opencl/layout.h"
#include "kernels/gbt/opencl/trainer.h"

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
    SCORES,
    GRADIENTS,
    PATHS,
    ROW_LIST,
    LIST_STARTS,
    LIST_SIZES,
    SHARD_BUFFERS,
};

/* A table too large for one allocation is split by rows. All shards add into the same counts. */
struct shard {
    struct gbt_shard rows;
    cl_mem buffers[SHARD_BUFFERS];
};

/* One launch of a tree. Each has its own kernel object, so its arguments are set only once. */
struct step {
    struct opencl_launch launch;
    enum { TAKES_NO_TREE, TAKES_THIS_TREE, TAKES_NEXT_TREE } first_argument;
};

struct gbt_opencl {
    struct gbt_model *model;
    const struct gbt_program *program;
    struct opencl_session *session;
    struct gbt_profile *profile;
    struct gbt_shape shape;
    cl_mem buffers[SHARED_BUFFERS];
    LIST(struct shard) shards;
    LIST(struct step) steps;
};

/* steps.c: lists the launches of a tree, and queues the gradients of the first. */
bool gbt_opencl_plan_steps(struct gbt_opencl *trainer, struct error *error);

bool gbt_opencl_queue_step(struct gbt_opencl *trainer, const struct step *step, unsigned tree,
                           struct error *error);

/* Queues a kernel that runs once, and releases it. NULL stands for a failure to make it. */
bool gbt_opencl_run_once(struct gbt_opencl *trainer, cl_kernel kernel, size_t items,
                         struct error *error);
