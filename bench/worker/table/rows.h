/* The rows of delimited text, split into cells by libcsv. A quoted cell may hold line breaks. When
 * the delimiter is a space, a run of spaces counts as one. */
#pragma once

#include "bench/worker/table/row.h"

bool rows_walk(const char *text, char delimiter, row_visitor *visit, void *context,
               struct error *error);
