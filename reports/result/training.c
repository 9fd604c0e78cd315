#include "reports/result/training.h"

#include <math.h>

static double squared_error(const double *outputs, size_t count, double target)
{
    (void)count;
    double miss = outputs[0] - target;
    return miss * miss;
}

/* The output is the log-odds of class 1. This form cannot overflow. */
static double log_loss(const double *outputs, size_t count, double target)
{
    (void)count;
    double against = target > 0 ? -outputs[0] : outputs[0];
    return fmax(against, 0) + log1p(exp(-fabs(against)));
}

/* The outputs are the classes' scores before softmax. The highest is taken off against overflow. */
static double multiclass_log_loss(const double *outputs, size_t count, double target)
{
    double highest = outputs[0];
    for (size_t i = 1; i < count; i++)
        highest = fmax(highest, outputs[i]);
    double sum = 0;
    for (size_t i = 0; i < count; i++)
        sum += exp(outputs[i] - highest);
    return log(sum) + highest - outputs[(size_t)target];
}

static double unchanged(double mean)
{
    return mean;
}

const struct objective_type objectives[] = {
    [OBJECTIVE_REGRESSION] = {.name = "regression",
                              .loss_name = "RMSE",

                              .loss_of_row = squared_error,
                              .loss_from_mean = sqrt},
    [OBJECTIVE_BINARY] = {.name = "binary",
                          .loss_name = "log loss",

                          .loss_of_row = log_loss,
                          .loss_from_mean = unchanged},
    [OBJECTIVE_MULTICLASS] = {.name = "multiclass",
                              .loss_name = "log loss",
                              .loss_of_row = multiclass_log_loss,
                              .loss_from_mean = unchanged},
    {0},
};

unsigned training_outputs(const struct training *training)
{
    return training->objective == OBJECTIVE_MULTICLASS ? training->classes : 1;
}

struct training training_match_hessian(struct training training, double factor)
{
    double ratio = training.objective == OBJECTIVE_MULTICLASS ? factor / 2 : 1;
    training.rate *= ratio;
    training.l2 *= ratio;
    training.min_child_weight *= ratio;
    return training;
}
