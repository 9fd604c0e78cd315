/* The numbers that a trainer learns from, whether they were generated or read from a file. */
#pragma once

#include "base/error.h"

/* Rows of numbers with a target each. A missing value is NaN; a target is never missing. */
struct table {
    size_t rows, columns;
    float *values; /* row after row */
    float *targets;
};

bool table_allocate(struct table *table, size_t rows, size_t columns, struct error *error);
void table_free(struct table *table);
/* A view of up to `count` rows from `first` on. It owns nothing. */
struct table table_rows(const struct table *table, size_t first, size_t count);

double table_mean_target(const struct table *table);

/* A model is trained on one table, and its loss is measured on the other. */
struct dataset {
    struct table training, held_out;
};

void dataset_free(struct dataset *dataset);
