/* A device does not count the cells that it adds into histograms, as that would slow the kernel
 * that is being timed. The finished trees tell: all rows are added at the root, and below it those
 * of the smaller child of each split. */
#pragma once

#include "kernels/gbt/model.h"

/* From a sample of the rows and of the trees. `table` is the one that the model was trained on. */
double gbt_estimate_histogram_cells(const struct gbt_model *model, const struct table *table);
