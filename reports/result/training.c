#include "reports/result/training.h"

#include <math.h>

static double squared_error(const double *outputs, double target)
{
    double miss = outputs[0] - target;
    return miss * miss;
}

/* The output is the log-odds of class 1. This form cannot overflow. */
static double log_loss(const double *outputs, double target)
{
    double against = target > 0 ? -outputs[0] : outputs[0];
    return fmax(against, 0) + log1p(exp(-fabs(against)));
}

static double unchanged(double mean)
{
    return mean;
}

const struct objective_type objectives[] = {
    [OBJECTIVE_REGRESSION] = {.name = "regression",
                              .loss_name = "RMSE",
                              .outputs = 1,
                              .loss_of_row = squared_error,
                              .loss_from_mean = sqrt},
    [OBJECTIVE_BINARY] = {.name = "binary",
                          .loss_name = "log loss",
                          .outputs = 1,
                          .loss_of_row = log_loss,
                          .loss_from_mean = unchanged},
    {0},
};
