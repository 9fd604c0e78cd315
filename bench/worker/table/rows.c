#include "bench/worker/table/rows.h"

#include "base/list.h"
#include "bench/worker/table/octet.h"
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
    size_t used;
    size_t quoted_breaks;
    bool after_carriage_return, is_between_rows, stopped;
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
    walk->is_between_rows = terminator == '\n';
    walk->row.line += walk->quoted_breaks + !ends_crlf;
    walk->row.count = walk->row.filled = walk->used = walk->quoted_breaks = 0;
}

static void parse(struct csv_parser *parser, const char *text, size_t size, struct walk *walk)
{
    for (size_t at = 0; at < size && !walk->stopped; at += CHUNK_BYTES) {
        size_t chunk = MIN_OF(size - at, CHUNK_BYTES);
        bool parsed = csv_parse(parser, text + at, chunk, end_cell, end_row, walk) == chunk;
        if (!parsed && !walk->stopped)
            error_set(
                walk->error, ERROR_USAGE, "line %zu, column %zu: %s", walk->row.line,
                walk->row.count + 1,
                csv_error(parser) == CSV_EPARSE
                    ? "a quote is out of place; quote the whole cell, and double the quotes in it"
                    : csv_strerror(csv_error(parser)));
        walk->stopped |= !parsed;
        if (!walk->stopped && csv_get_buffer_size(parser) > MAX_ROW_BYTES)
            stop_as_too_long(walk);
    }
}

/* Whether nothing is in it that only libcsv and copy_cell know about. */
static bool is_plain(const char *line, size_t length, char delimiter)
{
    return !memchr(line, '\r', length) && !memchr(line, '\xC2', length) &&
           (delimiter == '\t' || !memchr(line, '\t', length)) && length + 1 < MAX_CELLS;
}

/* Sets the bits from each odd-numbered quote up to the next. */
static uint64_t between_quotes(uint64_t quotes)
{
    for (unsigned reach = 1; reach < 64; reach *= 2)
        quotes ^= quotes << reach;
    return quotes;
}

/* Cuts at the delimiters outside quotes, and gives the number of quotes. */
static size_t find_cells(char *line, size_t length, char delimiter, struct text_row *row)
{
    char **cells = row->cells;
    bool has_quotes = memchr(line, '"', length);
    size_t quotes = 0;
    size_t count = 1;
    cells[0] = line;
    for (size_t at = 0; at < length; at += 64) {
        uint64_t in_line = UINT64_MAX >> (64 - MIN_OF(length - at, 64));
        uint64_t cuts = octets_match(line + at, delimiter) & in_line;
        if (has_quotes) {
            uint64_t marks = octets_match(line + at, '"') & in_line;
            cuts &= ~between_quotes(marks ^ quotes % 2);
            quotes += (size_t)__builtin_popcountll(marks);
        }
        for (; cuts; cuts &= cuts - 1)
            cells[count++] = line + at + __builtin_ctzll(cuts) + 1;
    }
    cells[count] = line + length + 1;
    row->count = count;
    return quotes;
}

static void trim_spaces(char **first, char **end)
{
    while (*first < *end && **first == ' ')
        ++*first;
    while (*first < *end && (*end)[-1] == ' ')
        --*end;
}

/* Gives the number of quotes that it took off. */
static size_t unwrap(char **first, char **end)
{
    trim_spaces(first, end);
    if (*end - *first < 2 || **first != '"' || (*end)[-1] != '"')
        return 0;
    ++*first;
    --*end;
    trim_spaces(first, end);
    return 2;
}

/* Ends each cell, without what surrounds it, and gives the number of quotes among that. */
static size_t bare_cells(struct text_row *row, bool may_be_wrapped)
{
    char **cells = row->cells;
    size_t quotes = 0;
    size_t filled = 0;
    for (size_t i = 0, count = row->count; i < count; i++) {
        char *first = cells[i];
        char *end = cells[i + 1] - 1;
        quotes += may_be_wrapped ? unwrap(&first, &end) : 0;
        *end = '\0';
        cells[i] = first;
        filled += end > first;
    }
    row->filled = filled;
    return quotes;
}

/* libcsv alone reads some 100 MB a second, which would leave no time for the numbers. So it gets
 * only the lines where a quote does more than surround a cell. */
static bool split_plain(const char *line, size_t length, char delimiter, struct walk *walk)
{
    struct text_row row = walk->row;
    size_t quotes = find_cells(memcpy(walk->bytes, line, length), length, delimiter, &row);
    if (bare_cells(&row, quotes || memchr(line, ' ', length)) != quotes)
        return false;
    walk->row = row;
    end_row('\n', walk);
    return true;
}

static void walk_lines(struct csv_parser *parser, const char *text, size_t size, struct walk *walk)
{
    char delimiter = (char)csv_get_delim(parser);
    for (const char *end = text + size; text < end && !walk->stopped;) {
        const char *line_break = memchr(text, '\n', (size_t)(end - text));
        size_t whole = (size_t)((line_break ? line_break + 1 : end) - text);
        size_t length = whole - (line_break != NULL);
        length -= length > 0 && text[length - 1] == '\r';
        if (!walk->is_between_rows || !is_plain(text, length, delimiter) ||
            !split_plain(text, length, delimiter, walk)) {
            walk->is_between_rows = false;
            parse(parser, text, whole, walk);
        }
        text += whole;
    }
    if (!walk->stopped && csv_fini(parser, end_cell, end_row, walk) != 0)
        error_set(walk->error, ERROR_USAGE, "line %zu: a quote is never closed", walk->row.line);
}

bool rows_walk(const char *text, size_t size, char delimiter, row_visitor *visit, void *context,
               struct error *error)
{
    struct walk walk = {
        .row = {.cells = allocate(MIN_OF(size + 2, MAX_CELLS), sizeof(char *), error), .line = 1},
        .bytes = allocate(MIN_OF(size + 1, MAX_ROW_BYTES) + ROW_SLACK_BYTES, 1, error),
        .is_between_rows = true,
        .visit = visit,
        .context = context,
        .error = error,
    };
    struct csv_parser parser;
    csv_init(&parser, CSV_STRICT | CSV_STRICT_FINI | CSV_REPALL_NL);
    csv_set_delim(&parser, (unsigned char)delimiter);
    csv_set_blk_size(&parser, CHUNK_BYTES);
    if (walk.row.cells && walk.bytes)
        walk_lines(&parser, text, size, &walk);
    csv_free(&parser);
    free(walk.row.cells);
    free(walk.bytes);
    return error->kind == ERROR_NONE;
}
