#include "bench/worker/table/target.h"

#include "base/text.h"
#include "base/units.h"

#include <ctype.h>
#include <math.h>

enum { MOST_CLASSES = 100 };

static bool comes_later(const char *word, const char *other)
{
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

/* The positive class is the later word, as "yes" is after "no", or the only one, as beside "-". */
static bool judge_words(const struct columns *columns, const char *label,
                        enum objective_choice choice, struct target *target, struct buffer *remarks,
                        struct error *error)
{
    const struct column *column = target->column;
    char *const *words = column->words.list.items;
    size_t classes = column->words.list.count;
    if (classes == 2) {
        bool has_plus = *words[0] == '+' || *words[1] == '+';
        const struct tally *third = has_plus ? &column->missing_or_class : &column->none;
        if (third->count)
            return columns_refuse(columns, third,
                                  "could be a third class or a missing target, and text serves "
                                  "only as two classes; write NA if it is missing, or else choose "
                                  "another --target",
                                  error);
        target->positive = comes_later(words[1], words[0]) ? 1 : 0;
    } else if (classes == 1 && column->missing_or_class.count) {
        target->none_is_class = true;
        target->rows += column->missing_or_class.count;
        classes++;
    }
    if (classes != 2 || choice == CHOOSE_REGRESSION)
        return FAIL(error, ERROR_USAGE,
                    "the target, %s, is text with %s, and text serves only as two classes; "
                    "choose another with --target",
                    label, show_plural((double)classes, "value"));
    target->is_binary = true;
    remark_on_positive(words[(size_t)target->positive], remarks);
    return true;
}

static bool judge_numbers(const char *label, enum objective_choice choice, struct target *target,
                          struct buffer *remarks, struct error *error)
{
    const struct column *column = target->column;
    bool varies = column->lowest < column->highest;
    if (choice == CHOOSE_BINARY && column->has_third_number)
        return FAIL(error, ERROR_USAGE,
                    "--objective binary needs two classes, but %s has more values, from %g to %g",
                    label, column->lowest, column->highest);
    target->is_binary = choice == CHOOSE_BINARY ||
                        (choice == CHOOSE_OBJECTIVE && varies && !column->has_third_number);
    if (target->is_binary) {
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
    return judge_numbers(label, choice, target, remarks, error);
}

float target_value(const struct target *target, const char *text)
{
    if (target->none_is_class && cell_read(text).could_be_class)
        return 0;
    double value = column_value(target->column, text);
    if (isnan(value) || !target->is_binary)
        return (float)value;
    return value == target->positive ? 1 : 0;
}

void target_remark_on_classes(const struct dataset *dataset, struct buffer *remarks)
{
    float classes[MOST_CLASSES];
    size_t count = 0;
    size_t rows = dataset->training.rows + dataset->held_out.rows;
    for (size_t row = 0; row < rows; row++) {
        float value = row < dataset->training.rows
                          ? dataset->training.targets[row]
                          : dataset->held_out.targets[row - dataset->training.rows];
        size_t known = 0;
        while (known < count && classes[known] != value)
            known++;
        if (value != floorf(value) || known == MOST_CLASSES)
            return;
        if (known == count)
            classes[count++] = value;
    }
    if (count > 2 && 2 * count <= rows)
        buffer_join(remarks, "\n",
                    text_format("the target has %zu whole-number values, and is trained as "
                                "regression",
                                count));
}
