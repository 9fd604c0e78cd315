/* Looks inside a loaded OpenCL trainer. Afterwards it is good only for `gbt_opencl_free`. */
#pragma once

#include "kernels/gbt/opencl/trainer.h"

struct gbt_audit {
    unsigned trees;       /* that agreed in full */
    const char *kernel;   /* the first that disagreed, or NULL */
    const char *mismatch; /* where, and its first bad element */
};

/* Trains launch by launch, and holds each kernel's output against its plain C twin's, until one
 * differs, the trees are done, or `go_on` says to stop. */
bool gbt_opencl_audit(struct gbt_opencl *trainer, const struct table *table, struct pool *pool,
                      bool (*go_on)(void *context), void *context, struct gbt_audit *audit,
                      struct error *error);

/* Seconds for the root's histogram alone, the best of a few tries. */
bool gbt_opencl_time_histogram(struct gbt_opencl *trainer, double *seconds, struct error *error);

/* The multiple of which the driver would like the histogram's work-groups to be; 0 if it does not
 * say. */
size_t gbt_opencl_preferred_multiple(const struct gbt_opencl *trainer);
