/* The C twin of update.cl, on threads. */
#include "base/os/pages.h"
#include "kernels/bfgs/bfgs.h"
#include "kernels/parallel/widest.h"

#include <stdlib.h>
#include <string.h>

/* Four rows are updated at once, so that each load of the vectors serves all four, and four streams
 * of memory are in flight. */
enum { LANES = 8, ROWS_AT_ONCE = 4, TASK_ELEMENTS = 1 << 15 };

typedef double lanes
    __attribute__((vector_size(LANES * sizeof(double)), aligned(sizeof(double)), may_alias));

struct matrix {
    size_t n, padded; /* rows and columns are padded with zeros to whole vectors */
    size_t task_rows;
    struct pool *pool;
    double *elements, *vectors, *product;
    double diagonal;
};

static size_t task_count(const struct matrix *matrix)
{
    return CEIL_DIV(matrix->padded, matrix->task_rows);
}

static void set_rows(void *context, size_t task, unsigned thread)
{
    (void)thread;
    const struct matrix *matrix = context;
    for (size_t row = task * matrix->task_rows;
         row < MIN_OF((task + 1) * matrix->task_rows, matrix->padded); row++) {
        double *elements = matrix->elements + row * matrix->padded;
        memset(elements, 0, matrix->padded * sizeof(double));
        elements[row] = matrix->diagonal;
    }
}

WIDEST_VECTORS static void update_rows(void *context, size_t task, unsigned thread)
{
    (void)thread;
    const struct matrix *matrix = context;
    size_t n = matrix->padded;
    const double *s = matrix->vectors;
    const double *u = s + n;
    const double *gradient = u + n;
    for (size_t row = task * matrix->task_rows; row < MIN_OF((task + 1) * matrix->task_rows, n);
         row += ROWS_AT_ONCE) {
        double *first = matrix->elements + row * n;
        lanes sums[ROWS_AT_ONCE] = {0};
        for (size_t at = 0; at < n; at += LANES)
#pragma GCC unroll 4
            for (size_t i = 0; i < ROWS_AT_ONCE; i++) {
                lanes *elements = (lanes *)(first + i * n + at);
                *elements +=
                    s[row + i] * *(const lanes *)(u + at) + u[row + i] * *(const lanes *)(s + at);
                sums[i] += *elements * *(const lanes *)(gradient + at);
            }
        for (size_t i = 0; i < ROWS_AT_ONCE; i++) {
            matrix->product[row + i] = 0;
            for (size_t lane = 0; lane < LANES; lane++)
                matrix->product[row + i] += sums[i][lane];
        }
    }
}

static bool set_diagonal(void *state, double value, struct error *error)
{
    (void)error;
    struct matrix *matrix = state;
    matrix->diagonal = value;
    pool_run(matrix->pool, task_count(matrix), set_rows, matrix);
    return true;
}

static bool update(void *state, const double *vectors, double *product, struct error *error)
{
    (void)error;
    struct matrix *matrix = state;
    for (size_t i = 0; i < 3; i++)
        memcpy(matrix->vectors + i * matrix->padded, vectors + i * matrix->n,
               matrix->n * sizeof *vectors);
    pool_run(matrix->pool, task_count(matrix), update_rows, matrix);
    memcpy(product, matrix->product, matrix->n * sizeof *product);
    return true;
}

static void free_matrix(void *state)
{
    struct matrix *matrix = state;
    pages_free(matrix->elements);
    pages_free(matrix->vectors);
    free(matrix);
}

bool bfgs_matrix_on_cpu(struct bfgs_matrix *matrix, size_t n, struct pool *pool,
                        struct error *error)
{
    struct matrix *self = allocate(1, sizeof *self, error);
    *matrix = (struct bfgs_matrix){
        .state = self, .set_diagonal = set_diagonal, .update = update, .free = free_matrix};
    if (!self)
        return false;
    *self = (struct matrix){.n = n, .padded = ROUND_UP(n, LANES), .pool = pool};
    self->task_rows = ROUND_UP(CEIL_DIV(TASK_ELEMENTS, self->padded), ROWS_AT_ONCE);
    self->elements = pages_allocate(self->padded * self->padded, sizeof(double), error);
    self->vectors = pages_allocate(4 * self->padded, sizeof(double), error);
    if (!self->elements || !self->vectors)
        return false;
    self->product = self->vectors + 3 * self->padded;
    return set_diagonal(self, 1, error);
}
