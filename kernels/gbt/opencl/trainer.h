/* The OpenCL trainer is the reference trainer on a device, and gives the same model as the CPU
 * trainer. A tree is a fixed series of launches, three a level. They read their work from device
 * memory, so the host never waits inside a tree. */
#pragma once

#include "kernels/gbt/model.h"
#include "kernels/gbt/profile.h"
#include "probes/opencl/session.h"

/* The built kernels. Their work-group sizes follow from the device's limits by a fixed rule. */
struct gbt_program {
    struct opencl_session *session;
    cl_program program;
    size_t count_group, search_group, route_group;
    bool bins_on_device; /* where a table allows it; a caller may turn it off */

    /* Tables go up through this memory. Pinning it is slow, so all trainings share it. */
    cl_mem staging; /* NULL unless it is pinned */
    unsigned char *staged;
    size_t staging_bytes;
};

bool gbt_program_build(struct gbt_program *program, struct opencl_session *session,
                       struct error *error);

/* What an experiment may change in a build. */
struct gbt_build {
    size_t count_group;       /* the size of the histogram's work-groups */
    const char *more_options; /* for the compiler, or NULL */
    bool bins_on_host;        /* even for a card, which then has fewer kernels to compile */
};

bool gbt_program_build_with(struct gbt_program *program, struct opencl_session *session,
                            struct gbt_build build, struct error *error);
void gbt_program_free(struct gbt_program *program);

struct gbt_opencl;

/* Puts the table on the device as bins, and starts `model`, which the caller frees.
 * `profile` may be NULL; it gets kernel times only if the session is profiling. */
struct gbt_opencl *gbt_opencl_load(struct gbt_model *model, const struct table *table,
                                   const struct training *training,
                                   const struct gbt_program *program, struct pool *pool,
                                   struct gbt_profile *profile, struct error *error);

/* Adds rounds, then waits once and reads their trees into the model. */
bool gbt_opencl_boost(struct gbt_opencl *trainer, unsigned rounds, struct error *error);
void gbt_opencl_free(struct gbt_opencl *trainer);

/* Takes all trees out of the model, to train again on the table that is on the device. */
bool gbt_opencl_rewind(struct gbt_opencl *trainer, struct error *error);

/* A checksum of the table as it lies in the device's memory. Training does not change it. */
bool gbt_opencl_checksum(struct gbt_opencl *trainer, cl_uint *sum, struct error *error);

struct gbt_opencl_needs {
    double host_bytes, device_bytes;
    double unsplittable_bytes; /* the largest buffer that cannot be split by rows */
};

/* Upper bounds on the memory that a training takes, the table and the host's model aside. */
struct gbt_opencl_needs gbt_opencl_needs(size_t rows, size_t columns,
                                         const struct training *training);
