/* What the parts of an audit share. The functions return whether the audit goes on. */
#pragma once

#include "kernels/gbt/opencl/audit.h"
#include "kernels/gbt/opencl/twin.h"

struct audit_state {
    struct gbt_opencl *trainer;
    struct twin twin;
    struct gbt_audit *audit;
    const struct step *next_step;
    const char *kernel; /* whose output is being read */
    unsigned round;
    unsigned nodes; /* that each tree has at this level; 0 before the roots */
    unsigned char *found;
    struct error *error;
};

bool audit_mismatch(struct audit_state *self, const char *what);

/* The elements have up to four bytes, in the host's byte order. */
bool audit_compare(struct audit_state *self, cl_mem buffer, size_t first, size_t count, size_t size,
                   const void *expected, const char *name);

/* An array that has a value for each row of the table, in each of several layers. A shard's buffer
 * has the same layers, with only its own rows. */
struct layers {
    const char *name;
    enum shard_buffer buffer;
    const void *expected;
    size_t first, count;
    size_t row_bytes;
};

bool audit_layers(struct audit_state *self, struct layers layers);

/* audit_bins.c: checks the kernels that put the table on the device as bins. */
bool audit_bins(struct audit_state *self, const struct table *table, struct pool *pool);
