/* The target is the column that a model learns to predict. Its values decide between regression
 * and two classes, and they are judged as written, before they are rounded to floats. */
#pragma once

#include "base/buffer.h"
#include "bench/worker/table/columns.h"
#include "kernels/gbt/table.h"

struct target {
    const struct column *column;
    size_t rows; /* that have a target */
    bool is_binary;
    double positive;    /* the number, or the word's number, of the class that counts as 1 */
    bool none_is_class; /* a cell such as "-" or "None" is the other class, and not missing */
};

bool target_judge(const struct columns *columns, size_t at, enum objective_choice choice,
                  struct target *target, struct buffer *remarks, struct error *error);

/* What is trained on for a cell of the target's column, or NaN if it is missing. */
float target_value(const struct target *target, const char *text);

/* Adds a remark if the targets of a regression are a few whole numbers, as classes would be. */
void target_remark_on_classes(const struct dataset *dataset, struct buffer *remarks);
