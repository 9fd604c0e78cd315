/* Finds the delimiter, any title and the header, from the first rows. */
#include "base/text.h"
#include "bench/worker/table/grid.h"
#include "bench/worker/table/rows.h"

#include <stdlib.h>

enum { SURVEY_ROWS = 200 };

struct survey {
    size_t rows;
    struct {
        size_t cells, filled, numbers, line;
    } seen[SURVEY_ROWS];
};

static bool survey_row(void *context, const struct text_row *row, struct error *error)
{
    (void)error;
    struct survey *survey = context;
    size_t numbers = 0;
    for (size_t i = 0; i < row->count; i++)
        numbers += cell_kind_of(row->cells[i]) == CELL_NUMBER;
    survey->seen[survey->rows].cells = row->count;
    survey->seen[survey->rows].filled = row->filled;
    survey->seen[survey->rows].numbers = numbers;
    survey->seen[survey->rows].line = row->line;
    return ++survey->rows < SURVEY_ROWS;
}

/* The commonest number of cells above one, and how many rows have it. */
static size_t usual_width(const struct survey *survey, size_t *votes)
{
    size_t width = 0;
    *votes = 0;
    for (size_t i = 0; i < survey->rows; i++) {
        size_t same = 0;
        for (size_t other = 0; other < survey->rows; other++)
            same += survey->seen[other].cells == survey->seen[i].cells;
        if (survey->seen[i].cells > 1 && same >= *votes) {
            *votes = same;
            width = survey->seen[i].cells;
        }
    }
    return width;
}

/* A title is a row that is not mostly numbers, and is narrower than the table or nearly empty. */
static void skip_title(const struct survey *survey, struct layout *layout)
{
    size_t at = 0;
    for (; at + 1 < survey->rows; at++) {
        size_t filled = survey->seen[at].filled;
        bool sparse = filled == 1 || (filled == 2 && layout->columns > 4);
        bool narrow = survey->seen[at].cells != layout->columns && filled + 1 < layout->columns;
        if (2 * survey->seen[at].numbers > filled || !(sparse || narrow))
            break;
    }
    layout->title_rows = at;
    layout->first_line = survey->seen[at].line;
}

static bool choose_delimiter(const char *text, size_t size, struct layout *layout,
                             struct error *error)
{
    /* The comma comes last and must do clearly better, as decimal commas also split rows evenly. */
    static const char delimiters[] = {'\t', ';', '|', ','};
    size_t most_votes = 0;
    struct error problem = {0};
    for (size_t i = 0; i < COUNT_OF(delimiters); i++) {
        struct survey survey = {0};
        problem = (struct error){0};
        rows_walk(text, size, delimiters[i], survey_row, &survey, &problem);
        size_t votes = 0;
        size_t width = usual_width(&survey, &votes);
        if (votes > most_votes + most_votes / 2) {
            most_votes = votes;
            *layout = (struct layout){.delimiter = delimiters[i], .columns = width};
            skip_title(&survey, layout);
        }
    }
    if (most_votes == 0 && problem.kind != ERROR_NONE)
        return FAIL(error, problem.kind, "%s", problem.message);
    return most_votes > 0 || FAIL(error, ERROR_USAGE,
                                  "no table found: it needs two or more columns, with commas, "
                                  "semicolons or tabs between");
}

/* The first row against the rows below it. */
struct header_survey {
    const struct layout *layout;
    size_t rows;
    struct first_cell {
        const char *text;
        size_t numbers_below, words_below;
        bool recurs;
    } * cells;
};

static bool compare_row(void *context, const struct text_row *row, struct error *error)
{
    (void)error;
    struct header_survey *survey = context;
    if (row->line < survey->layout->first_line)
        return true;
    for (size_t i = 0; i < MIN_OF(row->count, survey->layout->columns); i++) {
        struct first_cell *first = &survey->cells[i];
        if (survey->rows == 0) {
            first->text = text_copy(row->cells[i]);
            continue;
        }
        enum cell_kind kind = cell_kind_of(row->cells[i]);
        first->numbers_below += kind == CELL_NUMBER;
        first->words_below += kind != CELL_NUMBER && kind != CELL_MISSING;
        first->recurs |= kind != CELL_MISSING && text_equal(first->text, row->cells[i]);
    }
    return ++survey->rows < SURVEY_ROWS;
}

/* pandas names columns 0, 1, 2 and so on when it was given no names. */
static bool counts_from_zero(const struct header_survey *survey)
{
    size_t first = text_is_empty(survey->cells[0].text); /* its index column */
    size_t counted = 0;
    while (first + counted < survey->layout->columns &&
           text_equal(survey->cells[first + counted].text, text_format("%zu", counted)))
        counted++;
    return counted >= 3 && first + counted + 1 >= survey->layout->columns;
}

static bool judge_header(const struct header_survey *survey, bool *has_header, struct error *error)
{
    size_t names = 0;
    size_t numbers = 0;
    size_t recurring = 0;
    const char *name = NULL;
    for (size_t i = 0; i < survey->layout->columns; i++) {
        const struct first_cell *first = &survey->cells[i];
        enum cell_kind kind = cell_kind_of(text_or(first->text, ""));
        recurring += first->recurs;
        if (first->numbers_below <= first->words_below || kind == CELL_MISSING)
            continue;
        numbers += kind == CELL_NUMBER;
        names += kind != CELL_NUMBER;
        name = kind != CELL_NUMBER && !name ? first->text : name;
    }
    *has_header =
        counts_from_zero(survey) || (names + numbers > 0 ? names > numbers : recurring == 0);
    return *has_header || names == 0 ||
           FAIL(error, ERROR_USAGE,
                "line %zu has \"%.60s\" among numbers, so it could be a header or a mistake; "
                "say which with --header yes or --header no",
                survey->layout->first_line, name);
}

bool layout_find(const char *text, size_t size, enum header_choice header, struct layout *layout,
                 struct error *error)
{
    if (!choose_delimiter(text, size, layout, error))
        return false;
    layout->has_header = header == HEADER_YES;
    if (header != HEADER_AUTO)
        return true;
    struct header_survey survey = {layout, 0,
                                   allocate(layout->columns, sizeof *survey.cells, error)};
    bool ok = survey.cells &&
              rows_walk(text, size, layout->delimiter, compare_row, &survey, error) &&
              judge_header(&survey, &layout->has_header, error);
    free(survey.cells);
    return ok;
}
