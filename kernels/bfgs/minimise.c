#include "base/os/clock.h"
#include "kernels/bfgs/bfgs.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>

enum { MOST_ITERATIONS = 2000, MOST_TRIAL_STEPS = 60, VECTORS = 8 };

/* Wolfe's conditions. */
static const double ENOUGH_DECREASE = 1e-4, ENOUGH_CURVATURE = 0.9;

struct search {
    size_t n;
    double *s, *u, *gradient; /* side by side, as the matrix takes them; s and u are the update that
                                 is put off */
    double *x, *direction, *last_x, *last_gradient, *product;
    double value;
};

static double rosenbrock(const double *x, double *gradient, size_t n)
{
    double sum = 0;
    for (size_t i = 0; i < n; i += 2) {
        double valley = x[i] * x[i] - x[i + 1];
        sum += 100 * valley * valley + (x[i] - 1) * (x[i] - 1);
        gradient[i] = 400 * x[i] * valley + 2 * (x[i] - 1);
        gradient[i + 1] = -200 * valley;
    }
    return sum;
}

/* In four chains, as each add waits for the one before. */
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

static double largest_size(const double *values, size_t n)
{
    double largest = 0;
    for (size_t i = 0; i < n; i++)
        largest = fabs(values[i]) > largest || isnan(values[i]) ? fabs(values[i]) : largest;
    return largest;
}

/* Bisects for a step that meets both conditions. Returns its length, or 0 if there is none. */
static double take_step(struct search *search)
{
    size_t n = search->n;
    double start = search->value;
    double slope = dot(search->gradient, search->direction, n);
    memcpy(search->last_x, search->x, n * sizeof(double));
    memcpy(search->last_gradient, search->gradient, n * sizeof(double));
    double low = 0;
    double high = INFINITY;
    double length = 1;
    for (int trial = 0; slope < 0 && trial < MOST_TRIAL_STEPS; trial++) {
        for (size_t i = 0; i < n; i++)
            search->x[i] = search->last_x[i] + length * search->direction[i];
        search->value = rosenbrock(search->x, search->gradient, n);
        if (!(search->value <= start + ENOUGH_DECREASE * length * slope))
            high = length;
        else if (dot(search->gradient, search->direction, n) < ENOUGH_CURVATURE * slope)
            low = length;
        else
            return length;
        length = isinf(high) ? 2 * length : (low + high) / 2;
    }
    return 0;
}

/* With product = H g and the last direction -H g_before, H y is their sum. The update is then
 * s u' + u s', and the next direction follows without another pass. */
static void plan_update(struct search *search, double length, const double *y)
{
    size_t n = search->n;
    for (size_t i = 0; i < n; i++) {
        search->s[i] = length * search->direction[i];
        search->u[i] = search->product[i] + search->direction[i];
    }
    double rho = 1 / dot(search->s, y, n);
    double half = rho * (1 + rho * dot(y, search->u, n)) / 2;
    for (size_t i = 0; i < n; i++)
        search->u[i] = half * search->s[i] - rho * search->u[i];
    double along_s = dot(search->u, search->gradient, n);
    double along_u = dot(search->s, search->gradient, n);
    for (size_t i = 0; i < n; i++)
        search->direction[i] =
            -(search->product[i] + along_s * search->s[i] + along_u * search->u[i]);
}

/* H starts as the identity scaled by the first step's curvature. The step is restated in its terms.
 */
static bool start_matrix(const struct bfgs_matrix *matrix, struct search *search, const double *y,
                         double *length, struct error *error)
{
    double scale = *length * dot(search->direction, y, search->n) / dot(y, y, search->n);
    for (size_t i = 0; i < search->n; i++)
        search->direction[i] *= scale;
    *length /= scale;
    return matrix->set_diagonal(matrix->state, scale, error);
}

static bool iterate(const struct bfgs_matrix *matrix, struct search *search,
                    void (*announce)(const char *), struct bfgs_outcome *outcome,
                    struct error *error)
{
    while (outcome->iterations < MOST_ITERATIONS) {
        announce("minimise");
        double length = take_step(search);
        outcome->iterations++;
        if (length == 0 || !(largest_size(search->gradient, search->n) >= BFGS_TOLERANCE))
            return true;
        double *y = search->last_gradient;
        for (size_t i = 0; i < search->n; i++)
            y[i] = search->gradient[i] - y[i];
        if (outcome->updates == 0 && !start_matrix(matrix, search, y, &length, error))
            return false;
        double start = clock_seconds();
        if (!matrix->update(matrix->state, search->s, search->product, error))
            return false;
        outcome->update_seconds += clock_seconds() - start;
        outcome->updates++;
        plan_update(search, length, y);
    }
    return true;
}

bool bfgs_minimise(const struct bfgs_matrix *matrix, size_t n, void (*announce)(const char *phase),
                   struct bfgs_outcome *outcome, struct error *error)
{
    *outcome = (struct bfgs_outcome){0};
    double *all = allocate(VECTORS * n, sizeof *all, error);
    if (!all)
        return false;
    struct search search = {n,           all,         all + n,     all + 2 * n, all + 3 * n,
                            all + 4 * n, all + 5 * n, all + 6 * n, all + 7 * n, 0};
    for (size_t i = 0; i < n; i++)
        search.x[i] = i % 2 ? 1 : -1.2;
    search.value = rosenbrock(search.x, search.gradient, n);
    for (size_t i = 0; i < n; i++)
        search.direction[i] = -search.gradient[i];
    bool ok = iterate(matrix, &search, announce, outcome, error);
    outcome->value = search.value;
    outcome->largest_gradient = largest_size(search.gradient, n);
    free(all);
    return ok;
}
