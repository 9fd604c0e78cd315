/* A copy is the burn-in's table, held in the memory of the device under test, with all that a
 * training on it needs. Training on many copies in turn takes the work through that memory.
 *
 * These functions make no strings, so each thread may use copies of its own. */
#pragma once

#include "kernels/gbt/cpu/trainer.h"
#include "kernels/gbt/opencl/trainer.h"

/* What the copies are made from. */
struct original {
    const struct table *table;
    const struct training *training;
    const struct gbt_program *program; /* NULL on the CPU */
    struct pool *pool;
};

/* It must stay where it is from `make` until `release`. */
struct copy {
    struct gbt_model model;

    struct table table;
    struct gbt_cpu *on_cpu;

    struct gbt_opencl *on_device;
    cl_uint checksum;
};

struct copy_type {
    /* `release` follows, even after a failure. */
    bool (*make)(struct copy *copy, const struct original *original, struct error *error);

    /* Starts a model with no trees. */
    bool (*begin)(struct copy *copy, const struct original *original, struct error *error);
    bool (*boost)(struct copy *copy, unsigned rounds, struct error *error);

    /* Says whether the table is still as it was made. The model need not show one changed bit. */
    bool (*finish)(struct copy *copy, const struct original *original, bool *is_intact,
                   struct error *error);
    void (*release)(struct copy *copy);

    double (*bytes)(const struct original *original);
};

extern const struct copy_type copies_on_cpu, copies_on_device;
