/* A model is of no use if it does worse than one that predicts the same for every row. */
#pragma once

#include "kernels/gbt/table.h"
#include "reports/result/training.h"

/* The held-out loss of predicting the training rows' mean, or their classes' shares. */
double constant_loss(const struct dataset *dataset, const struct training *training);
