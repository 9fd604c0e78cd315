#include "bench/worker/table/select.h"

#include "base/os/escape.h"
#include "base/text.h"

#include <stdlib.h>

enum { MAX_NAMES_SHOWN = 12 };

static const char *const remark_for[USES] = {
    [USE_WORDS] = "text, numbered in order of appearance",
    [SKIP_ASKED] = "left out as asked",
    [SKIP_EMPTY] = "left out as empty",
    [SKIP_DATES] = "left out as dates or times",
    [SKIP_FREE_TEXT] = "left out as text with more than 255 values",
    [SKIP_ROW_LABELS] = "left out as unnamed row labels",
};

struct name_list {
    const char *text;
    size_t count;
};

static void add_name(struct name_list *names, const struct columns *columns, size_t column)
{
    if (names->count < MAX_NAMES_SHOWN)
        names->text = text_join(names->text, ", ", columns_label(columns, column));
    if (names->count++ == MAX_NAMES_SHOWN)
        names->text = text_join(names->text, ", ", "...");
}

static size_t count_named(const struct columns *columns, const char *name,
                          bool (*equal)(const char *, const char *), size_t *found)
{
    size_t count = 0;
    for (size_t i = 0; i < columns->layout.columns; i++)
        if (columns->items[i].name && equal(columns->items[i].name, name)) {
            *found = i;
            count++;
        }
    return count;
}

static bool find_column(const struct columns *columns, const char *wanted, size_t *found,
                        struct error *error)
{
    const char *name = text_clean(wanted, false);
    char *end = NULL;
    unsigned long number = strtoul(name, &end, 10);
    if (!*end && number >= 1 && number <= columns->layout.columns) {
        *found = number - 1;
        return true;
    }
    size_t named = count_named(columns, name, text_equal, found);
    if (named == 0)
        named = count_named(columns, name, text_equal_any_case, found);
    if (named == 1)
        return true;
    if (named > 1)
        return FAIL(error, ERROR_USAGE,
                    "%zu columns are called \"%s\"; give the number of the one meant", named, name);
    struct name_list names = {0};
    for (size_t i = 0; columns->layout.has_header && i < columns->layout.columns; i++)
        add_name(&names, columns, i);
    return FAIL(error, ERROR_USAGE,
                "there is no column \"%s\"; give a number from 1 to %zu, or a name (%s)", name,
                columns->layout.columns, text_or(names.text, "it has no header"));
}

static bool mark_ignored(const struct columns *columns, const char *list, enum use *uses,
                         struct error *error)
{
    while (!text_is_empty(list)) {
        size_t column = 0;
        if (!find_column(columns, text_split(&list, ','), &column, error))
            return false;
        uses[column] = SKIP_ASKED;
    }
    return true;
}

/* A delimiter at the end of each line leaves a last column with no name and no values. */
static size_t last_column(const struct columns *columns, const enum use *uses)
{
    size_t last = columns->layout.columns - 1;
    for (; last > 0; last--) {
        const struct column *column = &columns->items[last];
        bool is_blank = text_is_empty(column->name) && column_filled_cells(column) == 0;
        if (uses[last] != SKIP_ASKED && !is_blank)
            break;
    }
    return last;
}

/* pandas, pyarrow and readr make up these names when they read row labels that were saved with
 * none. */
static bool holds_row_labels(const struct columns *columns, size_t at)
{
    const char *name = columns->items[at].name;
    if (text_starts_with(name, "Unnamed: 0") || text_starts_with(name, "__index_level_") ||
        text_equal(name, "...1"))
        return true;
    return at == 0 && columns->layout.has_header && text_is_empty(name);
}

static bool refuse_column(const struct columns *columns, const struct tally *cell,
                          const char *problem, struct error *error)
{
    return columns_refuse(columns, cell,
                          text_format("%s; correct it, or leave the column out with --ignore %zu",
                                      problem, cell->column + 1),
                          error);
}

static bool judge_column(const struct columns *columns, size_t at, enum use *use,
                         struct error *error)
{
    const struct column *column = &columns->items[at];
    const struct tally *kinds = column->kinds;
    size_t numbers = kinds[CELL_NUMBER].count;
    size_t filled = column_filled_cells(column);
    if (filled == 0)
        *use = SKIP_EMPTY;
    else if (holds_row_labels(columns, at))
        *use = SKIP_ROW_LABELS;
    else if (2 * kinds[CELL_DATE].count > filled)
        *use = SKIP_DATES;
    else if (kinds[CELL_DECORATED].count > kinds[CELL_TEXT].count)
        return refuse_column(columns, &kinds[CELL_DECORATED],
                             "is not a plain number (no units or grouped digits)", error);
    else if (column->too_large.count)
        return refuse_column(columns, &column->too_large, "is not finite as a 32-bit float", error);
    else if (numbers == filled)
        *use = USE_NUMBERS;
    else if (2 * numbers >= filled)
        return refuse_column(columns, &kinds[kinds[CELL_TEXT].count ? CELL_TEXT : CELL_DATE],
                             "is in a column of numbers", error);
    else if (numbers || kinds[CELL_DATE].count)
        return refuse_column(columns, &kinds[numbers ? CELL_NUMBER : CELL_DATE],
                             "is in a column of text", error);
    else
        *use = column->words.too_many ? SKIP_FREE_TEXT : USE_WORDS;
    return true;
}

static void list_features(const struct columns *columns, struct selection *selection,
                          struct buffer *remarks)
{
    struct name_list names[USES] = {{0}};
    struct name_list rounded = {0};
    for (size_t i = 0; i < columns->layout.columns; i++) {
        if (i == selection->target)
            continue;
        add_name(&names[selection->uses[i]], columns, i);
        if (selection->uses[i] == USE_NUMBERS && column_suffers_rounding(&columns->items[i]))
            add_name(&rounded, columns, i);
    }
    selection->features = names[USE_NUMBERS].count + names[USE_WORDS].count;
    for (enum use use = USE_WORDS; use < USES; use++)
        if (names[use].count)
            buffer_join(remarks, "\n", text_format("%s: %s", remark_for[use], names[use].text));
    if (rounded.count)
        buffer_join(remarks, "\n",
                    text_format("close values may merge as 32-bit floats: %s", rounded.text));
}

bool select_columns(const struct columns *columns, const struct table_options *options,
                    struct selection *selection, struct buffer *remarks, struct error *error)
{
    enum use *uses = allocate(columns->layout.columns, sizeof *uses, error);
    selection->uses = uses;
    if (!uses || !mark_ignored(columns, options->ignore, uses, error))
        return false;
    selection->target = last_column(columns, uses);
    if (options->target && !find_column(columns, options->target, &selection->target, error))
        return false;
    for (size_t i = 0; i < columns->layout.columns; i++)
        if (uses[i] != SKIP_ASKED && !judge_column(columns, i, &uses[i], error))
            return false;
    if (uses[selection->target] > USE_WORDS)
        return FAIL(error, ERROR_USAGE, "the target, %s, would be %s; choose another with --target",
                    columns_label(columns, selection->target), remark_for[uses[selection->target]]);
    list_features(columns, selection, remarks);
    return selection->features > 0 ||
           FAIL(error, ERROR_USAGE, "no column is left to train on, beside the target");
}
