/* Delimited text as rows of cells. */
#pragma once

#include "base/error.h"

enum { ROW_SLACK_BYTES = 64 }; /* that can be read past the end of any cell */

struct text_row {
    char **cells; /* without quotes and surrounding blanks */
    size_t count;
    size_t filled; /* how many are not empty; never 0, as blank rows are passed over */
    size_t line;
};

/* Returns whether to go on. To fail, it sets the error first. */
typedef bool row_visitor(void *context, const struct text_row *row, struct error *error);

bool rows_walk(const char *text, size_t size, char delimiter, row_visitor *visit, void *context,
               struct error *error);
