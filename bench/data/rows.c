#include "bench/data/rows.h"

#include "reports/result/list.h"
#include "reports/result/workload.h"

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
    size_t used;
    size_t quoted_breaks;
    bool after_carriage_return, stopped;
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

/* libcsv trims only outside quotes, and a no-break space looks like any other to a person. */
static size_t copy_cell(char *cell, const char *text, size_t length, size_t *line_breaks)
{
    size_t kept = 0;
    for (size_t i = 0; i < length; i++) {
        bool no_break = text[i] == '\xC2' && i + 1 < length && text[i + 1] == '\xA0';
        *line_breaks += text[i] == '\n';
        cell[kept] = (char)(no_break ? ' ' : text[i]);
        i += no_break;
        kept += kept > 0 || cell[kept] != ' ';
    }
    while (kept > 0 && cell[kept - 1] == ' ')
        kept--;
    cell[kept] = '\0';
    return kept;
}

static void end_cell(void *text, size_t length, void *context)
{
    struct walk *walk = context;
    if (!walk->stopped && (walk->row.count == MAX_CELLS || walk->used + length >= MAX_ROW_BYTES))
        stop_as_too_long(walk);
    if (walk->stopped)
        return;
    char *cell = walk->bytes + walk->used;
    length = copy_cell(cell, text, length, &walk->quoted_breaks);
    walk->used += length + 1;
    walk->row.cells[walk->row.count++] = cell;
    walk->row.filled += length > 0;
}

static void end_row(int terminator, void *context)
{
    struct walk *walk = context;
    if (walk->stopped)
        return;
    if (walk->row.filled > 0)
        walk->stopped = !walk->visit(walk->context, &walk->row, walk->error);
    bool ends_crlf = terminator == '\n' && walk->after_carriage_return && walk->row.count == 0;
    walk->after_carriage_return = terminator == '\r';
    walk->row.line += walk->quoted_breaks + !ends_crlf;
    walk->row.count = walk->row.filled = walk->used = walk->quoted_breaks = 0;
}

static void parse(struct csv_parser *parser, const char *text, size_t size, struct walk *walk)
{
    for (size_t at = 0; at < size && !walk->stopped; at += CHUNK_BYTES) {
        size_t chunk = MIN_OF(size - at, CHUNK_BYTES);
        bool parsed = csv_parse(parser, text + at, chunk, end_cell, end_row, walk) == chunk;
        if (!parsed && !walk->stopped) {
            error_set(
                walk->error, ERROR_USAGE, "line %zu, column %zu: %s", walk->row.line,
                walk->row.count + 1,
                csv_error(parser) == CSV_EPARSE
                    ? "a quote is out of place; quote the whole cell, and double the quotes in it"
                    : csv_strerror(csv_error(parser)));
            return;
        }
        if (!walk->stopped && csv_get_buffer_size(parser) > MAX_ROW_BYTES)
            stop_as_too_long(walk);
    }
    if (!walk->stopped && csv_fini(parser, end_cell, end_row, walk) != 0)
        error_set(walk->error, ERROR_USAGE, "line %zu: a quote is never closed", walk->row.line);
}

bool rows_walk(const char *text, size_t size, char delimiter, row_visitor *visit, void *context,
               struct error *error)
{
    struct walk walk = {
        .row = {.cells = allocate(MIN_OF(size + 1, MAX_CELLS), sizeof(char *), error), .line = 1},
        .bytes = allocate(MIN_OF(size + 1, MAX_ROW_BYTES), 1, error),
        .visit = visit,
        .context = context,
        .error = error,
    };
    struct csv_parser parser;
    csv_init(&parser, CSV_STRICT | CSV_STRICT_FINI | CSV_REPALL_NL);
    csv_set_delim(&parser, (unsigned char)delimiter);
    csv_set_blk_size(&parser, CHUNK_BYTES);
    if (walk.row.cells && walk.bytes)
        parse(&parser, text, size, &walk);
    csv_free(&parser);
    free(walk.row.cells);
    free(walk.bytes);
    return error->kind == ERROR_NONE;
}
