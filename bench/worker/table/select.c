/* Decides what each column is, and refuses what could be misread. */
#include "base/escape.h"
#include "base/text.h"
#include "bench/worker/table/grid.h"

#include <stdlib.h>
#include <string.h>
#include <strings.h>

enum { MAX_NAMES_SHOWN = 12 };

enum use {
    USE_NUMBERS,
    USE_WORDS,
    SKIP_ASKED,
    SKIP_EMPTY,
    SKIP_DATES,
    SKIP_FREE_TEXT,
    SKIP_ROW_LABELS,
    USES
};

static const char *const remark_for[USES] = {
    [USE_WORDS] = "text, numbered in order of appearance",
    [SKIP_ASKED] = "left out as asked",
    [SKIP_EMPTY] = "left out as empty",
    [SKIP_DATES] = "left out as dates or times",
    [SKIP_FREE_TEXT] = "left out as text with more than 255 values",
    [SKIP_ROW_LABELS] = "left out as unnamed row labels",
};

static const char *add_name(const char *names, size_t shown, const struct grid *grid, size_t column)
{
    if (shown > MAX_NAMES_SHOWN)
        return names;
    return text_join(names, ", ",
                     shown < MAX_NAMES_SHOWN ? grid_column_label(grid, column) : "...");
}

static size_t count_named(const struct grid *grid, const char *name,
                          int (*compare)(const char *, const char *), size_t *found)
{
    size_t count = 0;
    for (size_t i = 0; i < grid->layout.columns; i++)
        if (grid->columns[i].name && compare(grid->columns[i].name, name) == 0) {
            *found = i;
            count++;
        }
    return count;
}

static bool find_column(const struct grid *grid, const char *wanted, size_t *found,
                        struct error *error)
{
    const char *name = text_clean(wanted, false);
    char *end = NULL;
    unsigned long number = strtoul(name, &end, 10);
    bool is_number = *name && !*end && number >= 1 && number <= grid->layout.columns;
    size_t named = count_named(grid, name, strcmp, found);
    named = named ? named : count_named(grid, name, strcasecmp, found);
    if (is_number) {
        *found = number - 1;
        return true;
    }
    if (named > 1)
        return FAIL(error, ERROR_USAGE,
                    "%zu columns are called \"%s\"; give the number of the one meant", named, name);
    const char *names = grid->layout.has_header ? "" : "it has no header";
    for (size_t i = 0; grid->layout.has_header && i < grid->layout.columns; i++)
        names = add_name(names, i, grid, i);
    return named == 1 ||
           FAIL(error, ERROR_USAGE,
                "there is no column \"%s\"; give a number from 1 to %zu, or a name (%s)", name,
                grid->layout.columns, names);
}

static bool mark_ignored(const struct grid *grid, const char *list, enum use *uses,
                         struct error *error)
{
    while (!text_is_empty(list)) {
        size_t length = strcspn(list, ",");
        size_t column = 0;
        if (!find_column(grid, text_part(list, length), &column, error))
            return false;
        uses[column] = SKIP_ASKED;
        list += length + (list[length] == ',');
    }
    return true;
}

static bool refuse_cell(const struct grid *grid, const struct sighting *cell, const char *problem,
                        struct error *error)
{
    const char *name = grid->columns[cell->column].name;
    return FAIL(error, ERROR_USAGE, "line %zu, column %zu%s: \"%s\" %s", cell->line,
                cell->column + 1, text_is_empty(name) ? "" : text_format(" (%.60s)", name),
                cell->text, problem);
}

static bool judge_column(const struct grid *grid, size_t at, enum use *use, struct error *error)
{
    const struct grid_column *column = &grid->columns[at];
    const struct sighting *kinds = column->kinds;
    size_t numbers = kinds[CELL_NUMBER].count;
    size_t filled = grid->rows - kinds[CELL_MISSING].count;
    const char *way_out =
        text_format("correct it, or leave the column out with --ignore %zu", at + 1);
    if (filled == 0)
        *use = SKIP_EMPTY;
    else if (at == 0 && grid->layout.has_header && text_is_empty(column->name))
        *use = SKIP_ROW_LABELS;
    else if (2 * kinds[CELL_DATE].count > filled)
        *use = SKIP_DATES;
    else if (kinds[CELL_DECORATED].count > kinds[CELL_TEXT].count)
        return refuse_cell(
            grid, &kinds[CELL_DECORATED],
            text_format("is not a plain number (no units or grouped digits); %s", way_out), error);
    else if (column->too_large.count)
        return refuse_cell(grid, &column->too_large,
                           text_format("is not finite as a 32-bit float; %s", way_out), error);
    else if (numbers == filled)
        *use = USE_NUMBERS;
    else if (2 * numbers >= filled)
        return refuse_cell(grid, &kinds[kinds[CELL_TEXT].count ? CELL_TEXT : CELL_DATE],
                           text_format("is in a column of numbers; %s", way_out), error);
    else if (numbers || kinds[CELL_DATE].count)
        return refuse_cell(grid, &kinds[numbers ? CELL_NUMBER : CELL_DATE],
                           text_format("is in a column of text; %s", way_out), error);
    else
        *use = column->too_many_words ? SKIP_FREE_TEXT : USE_WORDS;
    return true;
}

static void merge(struct sighting *into, const struct sighting *from)
{
    if (from->count && (!into->count || from->line < into->line))
        *into = *from;
}

/* Either mark is read as a decimal one. That is right only if the file uses one, and says so. */
static bool check_decimal_marks(const struct grid *grid, const enum use *uses,
                                enum decimal_choice choice, struct error *error)
{
    struct sighting seen[2] = {{0}};
    struct sighting sure[2] = {{0}};
    for (size_t i = 0; i < grid->layout.columns; i++)
        for (unsigned comma = 0; uses[i] == USE_NUMBERS && comma < 2; comma++) {
            merge(&seen[comma], &grid->columns[i].marks[comma]);
            merge(&sure[comma], &grid->columns[i].sure_marks[comma]);
        }
    bool commas = choice == DECIMAL_AUTO
                      ? seen[1].count && (!seen[0].count || (sure[1].count && !sure[0].count))
                      : choice == DECIMAL_COMMA;
    if (seen[!commas].count)
        return refuse_cell(
            grid, &seen[!commas],
            text_format("has a %s, but this table's decimal mark is the %s; write numbers "
                        "with one mark and no thousands separators",
                        commas ? "point" : "comma", commas ? "comma" : "point"),
            error);
    bool in_doubt = choice == DECIMAL_AUTO && seen[commas].count && !sure[commas].count &&
                    (commas || grid->layout.delimiter == ';');
    return !in_doubt ||
           refuse_cell(
               grid, &seen[commas],
               text_format("could be a decimal or a number of thousands; give --decimal %s if "
                           "it is a decimal, or else remove the separators",
                           commas ? "comma" : "point"),
               error);
}

static bool choose_target(const struct grid *grid, const struct table_file *file,
                          const enum use *uses, size_t *target, struct error *error)
{
    if (file->target)
        return find_column(grid, file->target, target, error);
    /* A delimiter at the end of each line leaves a last column with no name and no values. */
    *target = grid->layout.columns - 1;
    while (*target > 0 && (uses[*target] == SKIP_ASKED ||
                           (text_is_empty(grid->columns[*target].name) &&
                            grid->columns[*target].kinds[CELL_MISSING].count == grid->rows)))
        --*target;
    return true;
}

static bool list_features(const struct grid *grid, const enum use *uses,
                          struct selection *selection, struct error *error)
{
    const char *names[USES] = {0};
    size_t counts[USES] = {0};
    for (size_t i = 0; i < grid->layout.columns; i++) {
        if (i == selection->target)
            continue;
        names[uses[i]] = add_name(names[uses[i]], counts[uses[i]]++, grid, i);
        size_t *feature = uses[i] <= USE_WORDS ? LIST_ADD(&selection->features, error) : NULL;
        if (feature)
            *feature = i;
    }
    for (enum use use = USE_WORDS; use < USES; use++)
        if (names[use])
            selection->remarks = text_join(selection->remarks, "\n",
                                           text_format("%s: %s", remark_for[use], names[use]));
    if (uses[selection->target] > USE_WORDS)
        return FAIL(error, ERROR_USAGE, "the target, %s, would be %s; choose another with --target",
                    grid_column_label(grid, selection->target),
                    remark_for[uses[selection->target]]);
    return selection->features.count > 0 ||
           FAIL(error, ERROR_USAGE, "no column is left to train on, beside the target");
}

bool grid_select(const struct grid *grid, const struct table_file *file,
                 struct selection *selection, struct error *error)
{
    enum use *uses = allocate(grid->layout.columns, sizeof *uses, error);
    bool ok = uses && mark_ignored(grid, file->ignore, uses, error) &&
              choose_target(grid, file, uses, &selection->target, error);
    for (size_t i = 0; ok && i < grid->layout.columns; i++)
        ok = uses[i] == SKIP_ASKED || judge_column(grid, i, &uses[i], error);
    ok = ok && check_decimal_marks(grid, uses, file->decimal, error) &&
         list_features(grid, uses, selection, error);
    free(uses);
    return ok && error->kind == ERROR_NONE;
}
