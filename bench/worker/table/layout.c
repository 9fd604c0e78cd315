#include "bench/worker/table/layout.h"

#include "base/text.h"
#include "bench/worker/table/cell.h"
#include "bench/worker/table/rows.h"
#include "bench/worker/table/sample.h"
#include "bench/worker/table/words.h"

#include <math.h>
#include <stdlib.h>

enum { EARLIEST_YEAR = 1800, LATEST_YEAR = 2200 };

/* A cell of the first row, and what stands below it. */
struct top_cell {
    const char *text;
    size_t numbers_below, words_below;
    double lowest_below, highest_below;
    bool recurs;
};

struct top {
    const struct layout *layout;
    size_t rows;
    struct top_cell *cells;
    bool first_is_series, second_is_series;
};

/* A title is a row that is not mostly numbers, and is narrower than the table or nearly empty. */
static bool is_title(const struct sample_row *row, size_t columns)
{
    /* A header over several levels of row labels is nearly empty too, but only at its start. */
    bool is_header = row->cells == columns && row->first_filled + row->filled == columns;
    bool is_sparse = row->filled == 1 || (row->filled == 2 && columns > 4 && !is_header);
    bool is_narrow = row->cells != columns && row->filled + 1 < columns;
    return 2 * row->numbers <= row->filled && (is_sparse || is_narrow);
}

struct label_search {
    const struct layout *layout;
    struct words labels;
    size_t rows;
    bool fills_last_column;
};

static bool add_label(void *context, const struct text_row *row, struct error *error)
{
    struct label_search *search = context;
    if (row->line <= search->layout->first_line)
        return true;
    if (!cell_read(row->cells[0]).decimal_mark)
        words_add(&search->labels, row->cells[0], error);
    search->fills_last_column |=
        row->count == search->layout->columns && *row->cells[row->count - 1];
    return ++search->rows < SAMPLE_ROWS;
}

/* A header that is one cell short stands over row labels if the first cells all differ. */
static bool find_row_labels(const char *text, struct layout *layout, struct error *error)
{
    struct label_search search = {.layout = layout};
    bool ok = rows_walk(text, layout->delimiter, add_label, &search, error);
    if (search.fills_last_column && search.labels.list.count == search.rows)
        layout->unnamed_columns = 1;
    words_free(&search.labels);
    return ok;
}

/* Whether the row's numbers are two or more years, or three or more in equal steps. */
static bool is_series(const struct text_row *row)
{
    size_t count = 0;
    double previous = 0;
    double step = 0;
    bool are_years = true;
    bool are_even = true;
    for (size_t i = 0; i < row->count; i++) {
        double number = cell_read(row->cells[i]).number;
        if (isnan(number))
            continue;
        if (++count == 2)
            step = number - previous;
        are_years &= number == floor(number) && number >= EARLIEST_YEAR && number <= LATEST_YEAR;
        are_even &= count <= 2 || number - previous == step;
        previous = number;
    }
    return step != 0 && (are_years || (are_even && count >= 3));
}

static bool compare_row(void *context, const struct text_row *row, struct error *error)
{
    (void)error;
    struct top *top = context;
    const struct layout *layout = top->layout;
    if (row->line < layout->first_line)
        return true;
    for (size_t i = 0; i < MIN_OF(row->count, layout->columns); i++) {
        if (top->rows == 0) {
            top->cells[i + layout->unnamed_columns].text = text_copy(row->cells[i]);
            continue;
        }
        struct top_cell *first = &top->cells[i];
        struct cell cell = cell_read(row->cells[i]);
        if (cell.kind == CELL_MISSING)
            continue;
        first->recurs |= text_equal(first->text, row->cells[i]);
        first->words_below += cell.kind != CELL_NUMBER;
        if (cell.kind == CELL_NUMBER && first->numbers_below++ == 0)
            first->lowest_below = first->highest_below = cell.number;
        first->lowest_below = fmin(first->lowest_below, cell.number);
        first->highest_below = fmax(first->highest_below, cell.number);
    }
    if (top->rows == 0)
        top->first_is_series = is_series(row);
    if (top->rows == 1)
        top->second_is_series = is_series(row);
    return ++top->rows < SAMPLE_ROWS;
}

/* pandas names columns 0, 1, 2 and so on when it was given no names. */
static bool counts_from_zero(const struct top *top)
{
    size_t first = 0; /* after its index */
    while (first < top->layout->columns && text_is_empty(top->cells[first].text))
        first++;
    size_t counted = 0;
    while (first + counted < top->layout->columns &&
           text_equal(top->cells[first + counted].text, text_format("%zu", counted)))
        counted++;
    return counted >= 3 && first + counted + 1 >= top->layout->columns;
}

static bool is_far_from_rest(const struct top_cell *first, double number)
{
    double span = first->highest_below - first->lowest_below;
    return span > 0 &&
           (number > first->highest_below + 2 * span || number < first->lowest_below - 2 * span);
}

/* Only the cells above columns of numbers can tell a header from data. */
static bool judge_header(const struct top *top, bool *has_header, struct error *error)
{
    size_t names = 0;
    size_t numbers = 0;
    size_t far_numbers = 0;
    bool recurs = false;
    const char *shown = "";
    for (size_t i = 0; i < top->layout->columns; i++) {
        const struct top_cell *first = &top->cells[i];
        struct cell cell = cell_read(text_or(first->text, ""));
        recurs |= first->recurs;
        if (first->numbers_below <= first->words_below || cell.kind == CELL_MISSING)
            continue;
        if (names == 0 && (numbers == 0 || cell.kind != CELL_NUMBER))
            shown = first->text;
        numbers += cell.kind == CELL_NUMBER;
        names += cell.kind != CELL_NUMBER;
        far_numbers += is_far_from_rest(first, cell.number);
    }
    *has_header = counts_from_zero(top) || names > numbers || (numbers == 0 && !recurs);
    bool could_be_names = names > 0 || (top->first_is_series && !top->second_is_series) ||
                          (numbers > 0 && far_numbers == numbers);
    return *has_header || !could_be_names ||
           FAIL(error, ERROR_USAGE,
                "line %zu, with %s, could be a header or data; say which with --header yes or "
                "--header no",
                top->layout->first_line, cell_quoted(shown));
}

static bool find_header(const char *text, struct layout *layout, struct error *error)
{
    struct top top = {
        .layout = layout,
        .cells = allocate(layout->columns, sizeof *top.cells, error),
    };
    bool ok = top.cells && rows_walk(text, layout->delimiter, compare_row, &top, error) &&
              judge_header(&top, &layout->has_header, error);
    free(top.cells);
    return ok;
}

bool layout_find(const char *text, const struct table_options *options, struct layout *layout,
                 struct error *error)
{
    struct sample sample;
    if (!sample_choose(text, (char)options->delimiter, &sample, error))
        return false;
    size_t first = 0;
    while (first + 1 < sample.count && is_title(&sample.rows[first], sample.width))
        first++;
    *layout = (struct layout){
        .delimiter = sample.delimiter,
        .columns = sample.width,
        .first_line = sample.rows[first].line,
        .has_title = first > 0,
        .has_header = options->header == HEADER_YES,
    };
    if (sample.rows[first].cells + 1 == sample.width && !find_row_labels(text, layout, error))
        return false;
    return options->header != HEADER_AUTO || find_header(text, layout, error);
}
