/* A sample is the shape of a text's first rows, when they are split at one delimiter. The samples
 * of the usual delimiters are compared to find the one that the table uses. */
#pragma once

#include "base/error.h"

enum { SAMPLE_ROWS = 200 };

struct sample_row {
    size_t cells, filled, numbers, line;
    size_t first_filled;
};

struct sample {
    char delimiter;
    struct sample_row rows[SAMPLE_ROWS];
    size_t count;
    size_t width;         /* the commonest number of cells above one */
    size_t even_rows;     /* how many rows have that width */
    size_t even_line;     /* where two such rows first follow each other */
    size_t leftover_rows; /* how many have another delimiter in a cell that is not a number */
};

/* A delimiter of 0 is worked out. If two fit equally well, the error asks for --delimiter. */
bool sample_choose(const char *text, char delimiter, struct sample *chosen, struct error *error);
