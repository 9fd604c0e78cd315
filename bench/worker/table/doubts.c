#include "bench/worker/table/doubts.h"

#include "base/text.h"

#include <math.h>

enum { FEWEST_TERMS = 3, MOST_TOTAL_ROWS = 3 };

static const char *const mark_names[MARKS] = {[MARK_POINT] = "point", [MARK_COMMA] = "comma"};

/* Whether the largest number is the sum of the others, which may have been rounded for print. */
static bool holds_own_total(const struct column *column)
{
    double largest = column->highest >= -column->lowest ? column->highest : column->lowest;
    /* With both signs, a sum can be anything, so the largest number must also stand out. */
    bool stands_out = column->lowest >= 0 || column->highest <= 0 ||
                      fabs(column->highest + column->lowest) > fabs(largest) / 2;
    return column->nonzero_numbers > FEWEST_TERMS && stands_out &&
           fabs(column->sum - 2 * largest) <= 0.002 * fabs(largest);
}

static bool refuse_totals(const struct columns *columns, size_t line, const char *reason,
                          struct error *error)
{
    return FAIL(error, ERROR_USAGE, "%s looks like a row of totals, as %s; remove it",
                columns_name_line(columns, line), reason);
}

/* One sum can be chance, so it counts only in the last row. Two sums on one line count anywhere. */
bool doubts_check_totals(const struct columns *columns, const enum use *uses, struct error *error)
{
    const struct tally *words = &columns->total_words;
    if (words->count > 0 && words->count <= MOST_TOTAL_ROWS && !columns->has_data_after_total)
        return refuse_totals(columns, words->line,
                             text_format("it starts with %s", cell_quoted(words->text)), error);
    size_t previous_line = 0;
    for (size_t i = 0; i < columns->layout.columns; i++) {
        const struct column *column = &columns->items[i];
        if (uses[i] != USE_NUMBERS || !holds_own_total(column))
            continue;
        size_t line = column->largest_line;
        if (line == columns->last_number_line || line == previous_line)
            return refuse_totals(columns, line,
                                 text_format("it holds the sum of %s", columns_label(columns, i)),
                                 error);
        previous_line = line;
    }
    return true;
}

static void keep_earlier(struct tally *kept, const struct tally *other)
{
    if (other->count && (!kept->count || other->line < kept->line))
        *kept = *other;
}

/* Either mark is read as a decimal one. That is right only if the file uses one, and shows it. */
bool doubts_check_decimal_marks(const struct columns *columns, const enum use *uses,
                                enum decimal_choice choice, struct error *error)
{
    struct tally seen[MARKS] = {{0}};
    bool is_sure[MARKS] = {false};
    bool points_beside_whole_numbers = false;
    for (size_t i = 0; i < columns->layout.columns; i++) {
        const struct column *column = &columns->items[i];
        if (uses[i] != USE_NUMBERS)
            continue;
        for (enum decimal_mark mark = MARK_POINT; mark < MARKS; mark++) {
            keep_earlier(&seen[mark], &column->marks[mark]);
            is_sure[mark] |= column->sure_marks[mark].count > 0;
        }
        size_t points = column->marks[MARK_POINT].count;
        points_beside_whole_numbers |= points > 0 && points < column->kinds[CELL_NUMBER].count;
    }
    bool has_commas = choice == DECIMAL_COMMA;
    if (choice == DECIMAL_AUTO && seen[MARK_COMMA].count)
        has_commas = !seen[MARK_POINT].count || (is_sure[MARK_COMMA] && !is_sure[MARK_POINT]);
    enum decimal_mark mark = has_commas ? MARK_COMMA : MARK_POINT;
    enum decimal_mark other = has_commas ? MARK_POINT : MARK_COMMA;
    if (seen[other].count)
        return columns_refuse(columns, &seen[other],
                              text_format("has a %s, but this table's decimal mark is the %s; "
                                          "write numbers with one mark and no thousands separators",
                                          mark_names[other], mark_names[mark]),
                              error);
    /* Those who part thousands with points do not part cells with commas, as a rule. */
    bool is_usual = !has_commas && columns->layout.delimiter == ',' && !points_beside_whole_numbers;
    if (choice != DECIMAL_AUTO || !seen[mark].count || is_sure[mark] || is_usual)
        return true;
    return columns_refuse(columns, &seen[mark],
                          text_format("could be a decimal or a number of thousands; give --decimal "
                                      "%s if it is a decimal, or else remove the separators",
                                      mark_names[mark]),
                          error);
}
