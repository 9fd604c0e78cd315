#include "bench/worker/table/rows.h"

#include "base/list.h"
#include "reports/result/training.h"

#include <csv.h>
#include <stdlib.h>
#include <string.h>

enum {
    MAX_ROW_MIB = 16,
    MAX_ROW_BYTES = MAX_ROW_MIB << 20,
    MAX_CELLS = MAX_COLUMNS + 1,
    CHUNK_BYTES = 1 << 16
};

struct walk {
    struct text_row row;
    char *bytes; /* the row's cells, each with a NUL */
    size_t used, quoted_breaks;
    bool joins_delimiters, after_carriage_return, stopped;
    row_visitor *visit;
    void *context;
    struct error *error;
};

static void stop_as_too_long(struct walk *walk)
{
    error_set(walk->error, ERROR_USAGE,
              "line %zu has more than %d cells or %d MiB; is a closing quote missing?",
              walk->row.line, MAX_CELLS, MAX_ROW_MIB);
    walk->stopped = true;
}

/* The text is NULL if the cell is empty and has no quotes. */
static void end_cell(void *text, size_t length, void *context)
{
    struct walk *walk = context;
    if (walk->stopped || (!text && walk->joins_delimiters))
        return;
    if (walk->row.count == MAX_CELLS || walk->used + length >= MAX_ROW_BYTES) {
        stop_as_too_long(walk);
        return;
    }
    char *cell = walk->bytes + walk->used;
    walk->used += cell_copy_trimmed(cell, text ? text : "", text ? length : 0) + 1;
    walk->row.cells[walk->row.count++] = cell;
    walk->row.filled += *cell != '\0';
    for (; *cell; cell++)
        walk->quoted_breaks += *cell == '\n';
}

static void end_row(int terminator, void *context)
{
    struct walk *walk = context;
    if (walk->stopped)
        return;
    if (walk->row.filled > 0)
        walk->stopped = !walk->visit(walk->context, &walk->row, walk->error);
    bool ends_crlf = terminator == '\n' && walk->after_carriage_return && walk->row.count == 0;
    if (!ends_crlf)
        walk->row.line += walk->quoted_breaks + 1;
    walk->after_carriage_return = terminator == '\r';
    walk->row.count = walk->row.filled = walk->used = walk->quoted_breaks = 0;
}

/* The text goes in by chunks, so that the walk can stop early. */
static bool parse(struct csv_parser *parser, const char *text, size_t size, struct walk *walk)
{
    for (size_t at = 0; at < size; at += CHUNK_BYTES) {
        csv_parse(parser, text + at, MIN_OF(size - at, CHUNK_BYTES), end_cell, end_row, walk);
        if (!walk->stopped && csv_get_buffer_size(parser) > MAX_ROW_BYTES)
            stop_as_too_long(walk);
        if (walk->stopped)
            return true;
        if (csv_error(parser) == CSV_EPARSE)
            return FAIL(walk->error, ERROR_USAGE,
                        "line %zu, column %zu: a quote is out of place; quote the whole cell, and "
                        "double the quotes in it",
                        walk->row.line, walk->row.count + 1);
        if (csv_error(parser) != CSV_SUCCESS)
            return FAIL(walk->error, ERROR_UNAVAILABLE, "out of memory at line %zu",
                        walk->row.line);
    }
    return csv_fini(parser, end_cell, end_row, walk) == 0 ||
           FAIL(walk->error, ERROR_USAGE, "line %zu: a quote is never closed", walk->row.line);
}

bool rows_walk(const char *text, char delimiter, row_visitor *visit, void *context,
               struct error *error)
{
    size_t size = strlen(text);
    struct walk walk = {
        .row = {.cells = allocate(MIN_OF(size + 1, MAX_CELLS), sizeof(char *), error), .line = 1},
        .bytes = allocate(MIN_OF(size + 1, MAX_ROW_BYTES), 1, error),
        .joins_delimiters = delimiter == ' ',
        .visit = visit,
        .context = context,
        .error = error,
    };
    struct csv_parser parser;
    csv_init(&parser, CSV_STRICT | CSV_STRICT_FINI | CSV_REPALL_NL | CSV_EMPTY_IS_NULL);
    csv_set_delim(&parser, (unsigned char)delimiter);
    csv_set_blk_size(&parser, CHUNK_BYTES);
    bool ok = walk.row.cells && walk.bytes && parse(&parser, text, size, &walk);
    csv_free(&parser);
    free(walk.row.cells);
    free(walk.bytes);
    return ok && error->kind == ERROR_NONE;
}
