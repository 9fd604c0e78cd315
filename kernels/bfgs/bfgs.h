/* BFGS is a quasi-Newton minimiser. Here it minimises the paired Rosenbrock function, as a workload
 * that is dense, in double precision, and bound by memory.
 *
 * An iteration passes over the inverse Hessian H once, because its rank-two update is deferred and
 * fused with the next product. H is a `bfgs_matrix`, on the CPU or on a device. All other work
 * takes time in proportion to n, and stays on the host. */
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

/* The caller calls `matrix->free` if `matrix->state` is set, even after a failure. n must be
 * even. */
bool bfgs_matrix_on_cpu(struct bfgs_matrix *matrix, size_t n, struct pool *pool,
                        struct error *error);
bool bfgs_matrix_on_device(struct bfgs_matrix *matrix, size_t n, struct opencl_session *session,
                           cl_program program, struct error *error);

/* Fails with ERROR_UNAVAILABLE if the device has no fp64. */
cl_program bfgs_build(struct opencl_session *session, struct error *error);

struct bfgs_outcome {
    unsigned iterations, updates;
    double value, largest_gradient;
    double update_seconds; /* in all */
};

/* Starts from (-1.2, 1) in every pair. Failing to converge is not an error: it shows in
 * `largest_gradient`. */
bool bfgs_minimise(const struct bfgs_matrix *matrix, size_t n, void (*announce)(const char *phase),
                   struct bfgs_outcome *outcome, struct error *error);
