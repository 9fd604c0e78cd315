/* A row is what the column rules see of a table, whatever file it came from. A source gives its
 * rows in order, as often as it is asked. */
#pragma once

#include "base/error.h"
#include "bench/worker/table/cell.h"

struct text_row {
    const char **cells; /* without quotes and surrounding blanks */
    size_t count;
    size_t filled; /* how many are not empty; never 0, as blank rows are passed over */
    size_t line;

    /* From a source that has read its cells already, or else NULL. A number then has no text. */
    const struct cell *known;
};

/* Returns whether to go on. To fail, it sets the error first. The row lasts only for the call. */
typedef bool row_visitor(void *context, const struct text_row *row, struct error *error);

struct row_source {
    bool (*walk)(void *table, row_visitor *visit, void *context, struct error *error);
    void *table;
};

static inline struct cell row_cell(const struct text_row *row, size_t at)
{
    return row->known ? row->known[at] : cell_read(row->cells[at]);
}
