#include "base/os/clock.h"
#include "kernels/bfgs/bfgs.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>

enum { MOST_ITERATIONS = 2000, MOST_TRIAL_STEPS = 60, VECTORS = 8 };

/* These are the constants of the Wolfe conditions. */
static const double ENOUGH_DECREASE = 1e-4, ENOUGH_CURVATURE = 0.9;

struct minimiser {
    size_t n;
    /* These three lie side by side, as the matrix takes them. s and u are the deferred update. */
    double *s, *u, *gradient;
    double *x, *direction, *last_x, *last_gradient, *product;
    double value;
};

static double rosenbrock(const double *x, double *gradient, size_t n)
{
    double sum = 0;
    for (size_t i = 0; i < n; i += 2) {
        double residual = x[i] * x[i] - x[i + 1];
        sum += 100 * residual * residual + (x[i] - 1) * (x[i] - 1);
        gradient[i] = 400 * x[i] * residual + 2 * (x[i] - 1);
        gradient[i + 1] = -200 * residual;
    }
    return sum;
}

/* Keeps four sums, because each add waits for the one before. */
static double dot(const double *a, const double *b, size_t n)
{
    double sums[4] = {0};
    size_t i = 0;
    for (; i + 4 <= n; i += 4)
        for (size_t lane = 0; lane < 4; lane++)
            sums[lane] += a[i + lane] * b[i + lane];
    for (; i < n; i++)
        sums[0] += a[i] * b[i];
    return (sums[0] + sums[1]) + (sums[2] + sums[3]);
}

static double largest_magnitude(const double *values, size_t n)
{
    double largest = 0;
    for (size_t i = 0; i < n; i++)
        if (fabs(values[i]) > largest || isnan(values[i]))
            largest = fabs(values[i]);
    return largest;
}

/* Bisects for a step that meets both conditions. Returns its length, or 0 if there is none. */
static double take_step(struct minimiser *minimiser)
{
    size_t n = minimiser->n;
    double start = minimiser->value;
    double slope = dot(minimiser->gradient, minimiser->direction, n);
    memcpy(minimiser->last_x, minimiser->x, n * sizeof(double));
    memcpy(minimiser->last_gradient, minimiser->gradient, n * sizeof(double));
    double low = 0;
    double high = INFINITY;
    double length = 1;
    for (int trial = 0; slope < 0 && trial < MOST_TRIAL_STEPS; trial++) {
        for (size_t i = 0; i < n; i++)
            minimiser->x[i] = minimiser->last_x[i] + length * minimiser->direction[i];
        minimiser->value = rosenbrock(minimiser->x, minimiser->gradient, n);
        if (!(minimiser->value <= start + ENOUGH_DECREASE * length * slope))
            high = length;
        else if (dot(minimiser->gradient, minimiser->direction, n) < ENOUGH_CURVATURE * slope)
            low = length;
        else
            return length;
        length = isinf(high) ? 2 * length : (low + high) / 2;
    }
    return 0;
}

/* With product = H g and the last direction -H g_before, H y is their sum. The update is then
 * s u' + u s', and the next direction follows without another pass. */
static void plan_update(struct minimiser *minimiser, double length, const double *y)
{
    size_t n = minimiser->n;
    for (size_t i = 0; i < n; i++) {
        minimiser->s[i] = length * minimiser->direction[i];
        minimiser->u[i] = minimiser->product[i] + minimiser->direction[i];
    }
    double rho = 1 / dot(minimiser->s, y, n);
    double half = rho * (1 + rho * dot(y, minimiser->u, n)) / 2;
    for (size_t i = 0; i < n; i++)
        minimiser->u[i] = half * minimiser->s[i] - rho * minimiser->u[i];
    double along_s = dot(minimiser->u, minimiser->gradient, n);
    double along_u = dot(minimiser->s, minimiser->gradient, n);
    for (size_t i = 0; i < n; i++)
        minimiser->direction[i] =
            -(minimiser->product[i] + along_s * minimiser->s[i] + along_u * minimiser->u[i]);
}

/* H starts as the identity, scaled by the first step's curvature. The step's direction and length
 * are rescaled to match. */
static bool start_matrix(const struct bfgs_matrix *matrix, struct minimiser *minimiser,
                         const double *y, double *length, struct error *error)
{
    double scale = *length * dot(minimiser->direction, y, minimiser->n) / dot(y, y, minimiser->n);
    for (size_t i = 0; i < minimiser->n; i++)
        minimiser->direction[i] *= scale;
    *length /= scale;
    return matrix->set_diagonal(matrix->state, scale, error);
}

static bool iterate(const struct bfgs_matrix *matrix, struct minimiser *minimiser,
                    void (*announce)(const char *), struct bfgs_outcome *outcome,
                    struct error *error)
{
    while (outcome->iterations < MOST_ITERATIONS) {
        announce("minimise");
        double length = take_step(minimiser);
        outcome->iterations++;
        if (length == 0 ||
            !(largest_magnitude(minimiser->gradient, minimiser->n) >= BFGS_TOLERANCE))
            return true;
        double *y = minimiser->last_gradient;
        for (size_t i = 0; i < minimiser->n; i++)
            y[i] = minimiser->gradient[i] - y[i];
        if (outcome->updates == 0 && !start_matrix(matrix, minimiser, y, &length, error))
            return false;
        double start = clock_seconds();
        if (!matrix->update(matrix->state, minimiser->s, minimiser->product, error))
            return false;
        outcome->update_seconds += clock_seconds() - start;
        outcome->updates++;
        plan_update(minimiser, length, y);
    }
    return true;
}

bool bfgs_minimise(const struct bfgs_matrix *matrix, size_t n, void (*announce)(const char *phase),
                   struct bfgs_outcome *outcome, struct error *error)
{
    *outcome = (struct bfgs_outcome){0};
    double *vectors = allocate(VECTORS * n, sizeof *vectors, error);
    if (!vectors)
        return false;
    struct minimiser minimiser = {
        .n = n,
        .s = vectors,
        .u = vectors + n,
        .gradient = vectors + 2 * n,
        .x = vectors + 3 * n,
        .direction = vectors + 4 * n,
        .last_x = vectors + 5 * n,
        .last_gradient = vectors + 6 * n,
        .product = vectors + 7 * n,
    };
    for (size_t i = 0; i < n; i++)
        minimiser.x[i] = i % 2 ? 1 : -1.2;
    minimiser.value = rosenbrock(minimiser.x, minimiser.gradient, n);
    for (size_t i = 0; i < n; i++)
        minimiser.direction[i] = -minimiser.gradient[i];
    bool ok = iterate(matrix, &minimiser, announce, outcome, error);
    outcome->value = minimiser.value;
    outcome->largest_gradient = largest_magnitude(minimiser.gradient, n);
    free(vectors);
    return ok;
}
