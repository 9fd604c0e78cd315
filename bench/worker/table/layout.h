/* The layout says where the table is in a text: what parts its cells, how wide it is, and whether
 * a title and a header stand above it. It is worked out from the first rows. */
#pragma once

#include "base/error.h"
#include "bench/protocol/table_options.h"

/* What a typed file says of a column. Only the first is trained on. */
enum column_role { COLUMN_VALUES, COLUMN_DATES, COLUMN_INDEX, COLUMN_NESTED, COLUMN_WEIGHTS };

struct layout {
    char delimiter;
    size_t columns;
    size_t first_line; /* of the header, or else of the data */
    bool has_title, has_header;
    size_t unnamed_columns; /* 1 if the header has no cell above the row labels, as R writes it */

    /* A typed file states what its cells are, so nothing is guessed. It has no lines: a "line" is a
     * row of data, counted from 1. */
    bool is_typed;
    const enum column_role *roles; /* of a typed file's columns */
};

bool layout_find(const char *text, const struct table_options *options, struct layout *layout,
                 struct error *error);

/* Whether the line is below the title and the header. */
static inline bool layout_is_data(const struct layout *layout, size_t line)
{
    return line >= layout->first_line + (layout->has_header ? 1 : 0);
}
