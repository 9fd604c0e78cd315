#include "bench/worker/table/grid.h"

#include "base/escape.h"
#include "base/text.h"
#include "bench/worker/table/octet.h"
#include "bench/worker/table/rows.h"

#include <ctype.h>
#include <float.h>
#include <math.h>
#include <stdlib.h>
#include <strings.h>

static void sight(struct sighting *sighting, const struct text_row *row, size_t column)
{
    if (sighting->count++ > 0)
        return;
    sighting->line = row->line;
    sighting->column = column;
    sighting->text = text_part(row->cells[column], 60);
}

/* The slot that holds the word in any case, or else the empty one where it belongs. */
static uint8_t *slot_of_word(struct grid_column *column, const char *word)
{
    size_t hash = 0;
    for (const char *at = word; *at; at++)
        hash = 33 * hash + (unsigned char)(*at | ('a' - 'A'));
    for (hash = hash * 0x9E3779B97F4A7C15 >> 32;; hash++) {
        uint8_t *slot = &column->word_slots[hash % COUNT_OF(column->word_slots)];
        if (!*slot || strcasecmp(column->words.items[*slot - 1], word) == 0)
            return slot;
    }
}

/* Words are numbered as they first appear, so the model does not depend on how they are spelled. */
static float number_of_word(struct grid_column *column, const char *word, struct error *error)
{
    if (column->too_many_words)
        return NAN;
    uint8_t *slot = slot_of_word(column, word);
    if (!*slot) {
        column->too_many_words = column->words.count == MAX_BINS;
        const char **added = column->too_many_words ? NULL : LIST_ADD(&column->words, error);
        if (!added)
            return NAN;
        *added = text_copy(word);
        *slot = (uint8_t)column->words.count;
    }
    return (float)(*slot - 1);
}

static float read_any_cell(struct grid_column *column, const struct text_row *row, size_t at,
                           struct error *error)
{
    /* Telling what a cell holds takes longer than finding a word that was seen before. */
    bool has_only_text_words =
        column->words.count && !column->too_many_words && !column->kinds[CELL_DECORATED].count;
    uint8_t known = has_only_text_words ? *slot_of_word(column, row->cells[at]) : 0;
    if (known) {
        column->kinds[CELL_TEXT].count++;
        return (float)(known - 1);
    }
    struct cell cell;
    cell_read(row->cells[at], &cell);
    sight(&column->kinds[cell.kind], row, at);
    if (cell.kind == CELL_TEXT || cell.kind == CELL_DECORATED)
        return number_of_word(column, row->cells[at], error);
    if (cell.decimal_mark) {
        sight(&column->marks[cell.decimal_mark == ','], row, at);
        if (!cell.could_be_thousands)
            sight(&column->sure_marks[cell.decimal_mark == ','], row, at);
    }
    if (fabs(cell.number) > (double)FLT_MAX) {
        sight(&column->too_large, row, at);
        return NAN;
    }
    return (float)cell.number;
}

static float read_cell(struct grid_column *column, const struct text_row *row, size_t at,
                       struct error *error)
{
    float integer = 0;
    bool holds_integers =
        column->kinds[CELL_NUMBER].count && !column->marks[0].count && !column->marks[1].count;
    if (!holds_integers || !octet_read_integer(row->cells[at], &integer))
        return read_any_cell(column, row, at, error);
    column->kinds[CELL_NUMBER].count++;
    return integer;
}

static bool make_room(struct grid *grid, struct error *error)
{
    if (grid->rows < grid->capacity)
        return true;
    if (grid->rows >= MAX_ROWS)
        return FAIL(error, ERROR_USAGE, "it has more than %d rows", MAX_ROWS);
    size_t capacity = MIN_OF(grid->capacity + grid->capacity / 2 + 16, MAX_ROWS);
    float *values = reallocarray(grid->values, capacity * grid->layout.columns, sizeof *values);
    if (!values)
        return FAIL(error, ERROR_UNAVAILABLE, "out of memory after %zu rows of %zu columns",
                    grid->rows, grid->layout.columns);
    grid->values = values;
    grid->capacity = capacity;
    return true;
}

static bool wrong_width(const struct grid *grid, size_t line, size_t cells, struct error *error)
{
    return FAIL(error, ERROR_USAGE, "line %zu has %zu cells where the other rows have %zu", line,
                cells, grid->layout.columns);
}

/* Spare delimiters at the end of a line are harmless. */
static bool note_width(struct grid *grid, const struct text_row *row, struct error *error)
{
    for (size_t i = grid->layout.columns; i < row->count; i++)
        if (*row->cells[i])
            return wrong_width(grid, row->line, row->count, error);
    if (row->count < grid->fewest_cells) {
        grid->fewest_cells = row->count;
        grid->shortest_line = row->line;
    }
    return true;
}

static bool starts_like_total(const struct text_row *row)
{
    static const char *const words[] = {"total", "total:", "totals", "grand total",
                                        "sum",   "mean",   "average"};
    for (size_t i = 0; isalpha((unsigned char)*row->cells[0]) && i < COUNT_OF(words); i++)
        if (cell_is_word(row->cells[0], words[i]))
            return true;
    return false;
}

static bool read_row(void *context, const struct text_row *row, struct error *error)
{
    struct grid *grid = context;
    const struct layout *layout = &grid->layout;
    if (row->line < layout->first_line)
        return true;
    if (!note_width(grid, row, error))
        return false;
    size_t cells = MIN_OF(row->count, layout->columns);
    if (layout->has_header && row->line == layout->first_line) {
        for (size_t i = 0; i < cells; i++)
            grid->columns[i].name = text_clean(row->cells[i], false);
        return true;
    }
    if (!make_room(grid, error))
        return false;
    grid->last_line = row->line;
    if (!grid->first_total_line && starts_like_total(row))
        grid->first_total_line = row->line;
    float *values = grid->values + grid->rows++ * layout->columns;
    for (size_t i = 0; i < cells; i++)
        values[i] = read_cell(&grid->columns[i], row, i, error);
    for (size_t i = cells; i < layout->columns; i++) {
        values[i] = NAN;
        grid->columns[i].kinds[CELL_MISSING].count++;
    }
    return error->kind == ERROR_NONE;
}

/* A row that is short of cells is harmless only if nothing ever stands in them. */
static bool check_shortest_row(const struct grid *grid, struct error *error)
{
    for (size_t i = grid->fewest_cells; i < grid->layout.columns; i++)
        if (grid->columns[i].kinds[CELL_MISSING].count < grid->rows)
            return wrong_width(grid, grid->shortest_line, grid->fewest_cells, error);
    return true;
}

static bool check_for_total(const struct grid *grid, struct error *error)
{
    return !grid->rows || grid->first_total_line != grid->last_line ||
           FAIL(error, ERROR_USAGE, "line %zu looks like a row of totals, not data; remove it",
                grid->last_line);
}

bool grid_read(const char *text, size_t size, struct grid *grid, struct error *error)
{
    grid->fewest_cells = grid->layout.columns;
    grid->columns = allocate(grid->layout.columns, sizeof *grid->columns, error);
    return grid->columns && rows_walk(text, size, grid->layout.delimiter, read_row, grid, error) &&
           check_for_total(grid, error) && check_shortest_row(grid, error);
}

void grid_free(struct grid *grid)
{
    for (size_t i = 0; grid->columns && i < grid->layout.columns; i++)
        free(grid->columns[i].words.items);
    free(grid->columns);
    free(grid->values);
}

const char *grid_column_label(const struct grid *grid, size_t column)
{
    const char *name = grid->columns[column].name;
    return text_is_empty(name) ? text_format("column %zu", column + 1)
                               : text_format("\"%.60s\"", name);
}
