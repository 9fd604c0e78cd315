/* The target is the column that a model learns to predict. Its values decide between regression
 * and classes, and they are judged as written, before they are rounded to floats. */
#pragma once

#include "base/buffer.h"
#include "bench/worker/table/columns.h"

/* Which of the cells that usually mean "missing" are one more class of a text target. */
enum extra_class { NO_EXTRA_CLASS, NONE_IS_A_CLASS, NONE_OR_DASH_IS_A_CLASS };

struct target {
    const struct column *column;
    size_t rows;          /* that have a target */
    size_t infinite_rows; /* these are not among them */
    enum objective objective;
    unsigned classes; /* 0 unless the objective is multiclass */
    double positive;  /* the number, or the word's number, of the binary class that counts as 1 */
    enum extra_class extra_class;
};

bool target_judge(const struct columns *columns, size_t at, enum objective_choice choice,
                  struct target *target, struct buffer *remarks, struct error *error);

/* What is trained on for a cell of the target's column, or NaN if it is missing. */
float target_value(const struct target *target, const struct text_row *row, size_t at);
