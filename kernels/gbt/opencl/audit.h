/* An audit finds the kernel that makes a wrong model. It runs the OpenCL trainer one launch at a
 * time, and compares each kernel's output with that of the kernel's C twin. The other functions
 * here measure the histogram kernel alone.
 *
 * After an audit or a timing, the trainer is good only for `gbt_opencl_free`. */
#pragma once

#include "kernels/gbt/opencl/trainer.h"

struct gbt_audit {
    unsigned rounds;      /* that agreed in full */
    const char *kernel;   /* the first that disagreed, or NULL */
    const char *mismatch; /* where, and its first bad element */
};

/* Trains until a kernel's output differs, the trees are done, or `go_on` says to stop. */
bool gbt_opencl_audit(struct gbt_opencl *trainer, const struct table *table, struct pool *pool,
                      bool (*go_on)(void *context), void *context, struct gbt_audit *audit,
                      struct error *error);

/* Times the root's histogram alone, as the best of a few tries. */
bool gbt_opencl_time_histogram(struct gbt_opencl *trainer, double *seconds, struct error *error);

/* Returns the driver's preferred multiple for the histogram's work-group size, or 0 if unknown. */
size_t gbt_opencl_preferred_multiple(const struct gbt_opencl *trainer);
