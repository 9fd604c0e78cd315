/* BFGS on the paired Rosenbrock function: dense, in double precision, and bound by memory.
 *
 * An iteration passes over the inverse Hessian H once. Its rank-two update is put off, and fused
 * with the next product; all else takes time in proportion to n, and stays on the host. */
#pragma once

#include "kernels/parallel/pool.h"
#include "probes/opencl/session.h"

#define BFGS_TOLERANCE 1e-10

struct bfgs_matrix {
    void *state;
    bool (*set_diagonal)(void *state, double value, struct error *error);
    /* `vectors` is s, u and g, one after the other. H += s u' + u s', and then product = H g. */
    bool (*update)(void *state, const double *vectors, double *product, struct error *error);
    void (*free)(void *state);
};

/* `matrix->free` follows if `matrix->state` is set, even after a failure. n must be even. */
bool bfgs_matrix_on_cpu(struct bfgs_matrix *matrix, size_t n, struct pool *pool,
                        struct error *error);
bool bfgs_matrix_on_device(struct bfgs_matrix *matrix, size_t n, struct opencl_session *session,
                           cl_program program, struct error *error);

/* ERROR_UNAVAILABLE if the device has no fp64. */
cl_program bfgs_build(struct opencl_session *session, struct error *error);

struct bfgs_outcome {
    unsigned iterations, updates;
    double value, largest_gradient;
    double update_seconds; /* in all */
};

/* From (-1.2, 1) in every pair. Not converging is no error: `largest_gradient` tells. */
bool bfgs_minimise(const struct bfgs_matrix *matrix, size_t n, void (*announce)(const char *phase),
                   struct bfgs_outcome *outcome, struct error *error);
