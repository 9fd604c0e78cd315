/* The layout says where the table is in a text: what parts its cells, how wide it is, and whether
 * a title and a header stand above it. It is worked out from the first rows. */
#pragma once

#include "base/error.h"
#include "bench/protocol/table_options.h"

struct layout {
    char delimiter;
    size_t columns;
    size_t first_line; /* of the header, or else of the data */
    bool has_title, has_header;
    bool counts_rows; /* the file has no lines, so a "line" is a row of data, counted from 1 */
    size_t unnamed_columns; /* 1 if the header has no cell above the row labels, as R writes it */
};

bool layout_find(const char *text, const struct table_options *options, struct layout *layout,
                 struct error *error);
