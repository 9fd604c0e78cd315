/* A row is one line of delimited text, split into cells by libcsv. A quoted cell may hold line
 * breaks. When the delimiter is a space, a run of spaces counts as one. */
#pragma once

#include "base/error.h"

struct text_row {
    char **cells; /* without quotes and surrounding blanks */
    size_t count;
    size_t filled; /* how many are not empty; never 0, as blank rows are passed over */
    size_t line;
};

/* Returns whether to go on. To fail, it sets the error first. The row lasts only for the call. */
typedef bool row_visitor(void *context, const struct text_row *row, struct error *error);

bool rows_walk(const char *text, char delimiter, row_visitor *visit, void *context,
               struct error *error);
