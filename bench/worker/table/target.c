#include "bench/worker/table/target.h"

#include "base/text.h"
#include "base/units.h"

#include <ctype.h>
#include <float.h>
#include <math.h>
#include <string.h>

static bool comes_later(const char *word, const char *other)
{
    if (text_equal_any_case(word, other))
        return strcmp(word, other) > 0;
    while (*word && tolower((unsigned char)*word) == tolower((unsigned char)*other)) {
        word++;
        other++;
    }
    return tolower((unsigned char)*word) > tolower((unsigned char)*other);
}

static void remark_on_positive(const char *name, struct buffer *remarks)
{
    if (!text_equal(name, "1"))
        buffer_join(remarks, "\n", text_format("the positive class is %s", cell_quoted(name)));
}

static bool set_classes(size_t classes, const char *label, struct target *target,
                        struct error *error)
{
    target->objective = OBJECTIVE_MULTICLASS;
    target->classes = (unsigned)classes;
    if (classes >= 2 && classes <= MAX_CLASSES)
        return true;
    return FAIL(error, ERROR_USAGE,
                "the target, %s, has %s, and there can be 2 to %d classes; choose another with "
                "--target",
                label, classes < 2 ? "only one value" : "too many values", MAX_CLASSES);
}

/* Beside one word or a "+", a dash is as likely to be a class as "None" is. */
static enum extra_class possible_extra_class(const struct column *column)
{
    bool takes_dash = column->words.list.count == 1;
    LIST_EACH (word, &column->words.list)
        takes_dash |= **word == '+';
    if (takes_dash && column->missing_or_class.count)
        return NONE_OR_DASH_IS_A_CLASS;
    return column->none.count ? NONE_IS_A_CLASS : NO_EXTRA_CLASS;
}

/* The positive class is the later word, as "yes" is after "no", or the only one, as beside "-". */
static bool judge_words(const struct columns *columns, const char *label,
                        enum objective_choice choice, struct target *target, struct buffer *remarks,
                        struct error *error)
{
    const struct column *column = target->column;
    char *const *words = column->words.list.items;
    size_t classes = column->words.list.count;
    if (choice == CHOOSE_REGRESSION || (choice == CHOOSE_BINARY && classes > 2))
        return FAIL(error, ERROR_USAGE,
                    "the target, %s, is text with %s; leave out --objective to train on them as "
                    "classes, or choose another with --target",
                    label, show_plural((double)classes, "value"));
    target->extra_class = possible_extra_class(column);
    if (target->extra_class != NO_EXTRA_CLASS) {
        const struct tally *extra =
            target->extra_class == NONE_IS_A_CLASS ? &column->none : &column->missing_or_class;
        if (classes > 1 && choice != CHOOSE_MULTICLASS)
            return columns_refuse(columns, extra,
                                  "could be another class or a missing target; give --objective "
                                  "multiclass if it is a class, or write NA if it is missing",
                                  error);
        if (choice == CHOOSE_MULTICLASS)
            buffer_join(remarks, "\n",
                        text_format("%s is a class, and not missing", cell_quoted(extra->text)));
        target->rows += extra->count;
        classes++;
    }
    if (classes != 2 || choice == CHOOSE_MULTICLASS)
        return set_classes(classes, label, target, error);
    target->objective = OBJECTIVE_BINARY;
    target->positive = target->extra_class == NO_EXTRA_CLASS && comes_later(words[1], words[0]);
    remark_on_positive(words[(size_t)target->positive], remarks);
    return true;
}

/* A few whole numbers that repeat may be classes, but also counts or grades. */
static void remark_on_classes(const struct target *target, struct buffer *remarks)
{
    const struct column *column = target->column;
    size_t count = column->value_count;
    for (size_t i = 0; i < count; i++)
        if (column->values[i] != floor(column->values[i]))
            return;
    if (count > 2 && count <= MAX_CLASSES && 2 * count <= target->rows)
        buffer_join(remarks, "\n",
                    text_format("the target has %zu whole-number values, and is trained as "
                                "regression; if they are classes, give --objective multiclass",
                                count));
}

static bool judge_numbers(const char *label, enum objective_choice choice, struct target *target,
                          struct buffer *remarks, struct error *error)
{
    const struct column *column = target->column;
    bool varies = column->lowest < column->highest;
    if (choice == CHOOSE_MULTICLASS)
        return set_classes(column->value_count, label, target, error);
    if (choice == CHOOSE_BINARY && column->value_count > 2)
        return FAIL(error, ERROR_USAGE,
                    "--objective binary needs two classes, but %s has more values, from %g to %g",
                    label, column->lowest, column->highest);
    if (choice == CHOOSE_BINARY || (choice == CHOOSE_OBJECTIVE && column->value_count == 2)) {
        target->objective = OBJECTIVE_BINARY;
        target->positive = varies ? column->highest : 1;
        remark_on_positive(text_format("%.15g", target->positive), remarks);
        return true;
    }
    if (varies && (float)column->lowest == (float)column->highest)
        return FAIL(error, ERROR_USAGE,
                    "the target, %s, runs from %.15g to %.15g, which is all one value as a 32-bit "
                    "float; subtract its lowest value, and scale it to lie near 1",
                    label, column->lowest, column->highest);
    if (column_suffers_rounding(column))
        buffer_join(remarks, "\n",
                    text_format("close targets may merge as 32-bit floats, which move them by up "
                                "to %.3g in a range of %.3g; shift or scale the target",
                                column->rounding, column->highest - column->lowest));
    target->objective = OBJECTIVE_REGRESSION;
    remark_on_classes(target, remarks);
    return true;
}

bool target_judge(const struct columns *columns, size_t at, enum objective_choice choice,
                  struct target *target, struct buffer *remarks, struct error *error)
{
    const struct column *column = &columns->items[at];
    const char *label = columns_label(columns, at);
    *target = (struct target){.column = column, .rows = column_filled_cells(column)};
    if (column->words.list.count)
        return judge_words(columns, label, choice, target, remarks, error);
    target->infinite_rows = column->too_large.count;
    target->rows -= target->infinite_rows;
    return judge_numbers(label, choice, target, remarks, error);
}

static bool is_extra_class(const struct target *target, const struct text_row *row, size_t at)
{
    if (target->extra_class == NO_EXTRA_CLASS)
        return false;
    struct cell cell = row_cell(row, at);
    return target->extra_class == NONE_IS_A_CLASS ? cell.says_none : cell.could_be_class;
}

/* Classes count from 0: words as they first appear, and numbers from the lowest. */
float target_value(const struct target *target, const struct text_row *row, size_t at)
{
    const struct column *column = target->column;
    size_t words = column->words.list.count;
    if (target->infinite_rows && fabs(row_cell(row, at).number) > (double)FLT_MAX)
        return NAN;
    double value = is_extra_class(target, row, at) ? (double)words : column_value(column, row, at);
    if (isnan(value) || target->objective == OBJECTIVE_REGRESSION)
        return (float)value;
    if (target->objective == OBJECTIVE_BINARY)
        return value == target->positive ? 1 : 0;
    return words ? (float)value : (float)column_place_of(column, value);
}
