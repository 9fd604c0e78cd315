#include "bench/cli/option_values.h"

#include "bench/protocol/table_options.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>

enum { MAX_LIST_ITEMS = 1000 };

/* What a number is multiplied by if it ends in this letter, or 0 if it may not. */
static double factor_of(enum option_type type, char letter)
{
    static const struct {
        bool is_time;
        char letter;
        double factor;
    } endings[] = {{false, 'k', 1e3}, {false, 'K', 1e3}, {false, 'm', 1e6}, {false, 'M', 1e6},
                   {true, 's', 1},    {true, 'm', 60},   {true, 'h', 3600}};
    bool is_count = type == OPTION_COUNT || type == OPTION_COUNTS;
    for (size_t i = 0; i < COUNT_OF(endings); i++)
        if (endings[i].letter == letter &&
            (endings[i].is_time ? type == OPTION_DURATION : is_count))
            return endings[i].factor;
    return 0;
}

static bool parse_number(const struct option_row *row, const char *text, double *number,
                         struct error *error)
{
    bool whole = row->type == OPTION_COUNT || row->type == OPTION_COUNTS;
    char *end = NULL;
    *number = strtod(text, &end);
    double factor = end == text ? 0 : factor_of(row->type, *end);
    if (factor > 0) {
        *number *= factor;
        end++;
    }
    if (end == text || *end || strpbrk(text, "xX") ||
        (whole && fabs(*number - rint(*number)) > 1e-6))
        return FAIL(error, ERROR_USAGE, "\"%s\" is not a %snumber", text, whole ? "whole " : "");
    if (whole)
        *number = rint(*number);
    struct parameter bounds = {.least = row->least, .most = row->most};
    const char *objection = parameter_objection(row->parameter ? row->parameter : &bounds, *number);
    return !objection || FAIL(error, ERROR_USAGE, "%s %s", text, objection);
}

static bool parse_choice(const struct option_row *row, const char *text, unsigned *choice,
                         struct error *error)
{
    *choice = (unsigned)row->least;
    for (const char *rest = row->value_name; rest; ++*choice)
        if (text_equal(text_split(&rest, '|'), text))
            return true;
    return FAIL(error, ERROR_USAGE, "\"%s\" is not one of %s", text, row->value_name);
}

static bool parse_character(const char *text, unsigned *character, struct error *error)
{
    *character = strlen(text) == 1 ? (unsigned char)*text : 0;
    if (text_equal(text, "tab") || text_equal(text, "\\t"))
        *character = '\t';
    if (text_equal(text, "space"))
        *character = ' ';
    return table_delimiter_is_valid(*character) ||
           FAIL(error, ERROR_USAGE,
                "\"%s\" is not tab, space, or one ASCII character other than a quote", text);
}

static bool parse_percent(const struct option_row *row, const char *text, double *share,
                          struct error *error)
{
    bool has_sign = text_ends_with(text, "%");
    double number = 0;
    if (!parse_number(row, text_part(text, strlen(text) - (has_sign ? 1 : 0)), &number, error))
        return false;
    *share = number / 100;
    return number >= 1 || has_sign ||
           FAIL(error, ERROR_USAGE,
                "the value is a percentage: write %g%% or %g%%, whichever you mean", 100 * number,
                number);
}

static bool append(void *list, const void *item, size_t size, struct error *error)
{
    struct any_list any = list_at(list);
    for (size_t i = 0; i < any.count; i++)
        if (memcmp(any.items + i * size, item, size) == 0)
            return true;
    if (any.count >= MAX_LIST_ITEMS)
        return FAIL(error, ERROR_USAGE, "a list may have at most %d items", MAX_LIST_ITEMS);
    void *added = list_add(list, size, error);
    return added && memcpy(added, item, size);
}

static bool store_parameter(const struct option_row *row, const char *text, struct request *request,
                            struct error *error)
{
    double value = 1;
    unsigned choice = 0;
    if (row->type == OPTION_CHOICE) {
        if (!parse_choice(row, text, &choice, error))
            return false;
        value = choice;
    } else if (row->type != OPTION_FLAG && !parse_number(row, text, &value, error)) {
        return false;
    }
    number_list *values = request_values_to_fill(request, row->parameter, error);
    if (values && !row->parameter->is_swept)
        values->count = 0;
    return values && append(values, &value, sizeof value, error);
}

static bool store_text(text_list *list, const char *text, struct error *error)
{
    if (list->count >= MAX_LIST_ITEMS)
        return FAIL(error, ERROR_USAGE, "a list may have at most %d items", MAX_LIST_ITEMS);
    text_list_add_once(list, text, error);
    return error->kind == ERROR_NONE;
}

bool option_takes_a_side(const struct option_row *row)
{
    return row->type == OPTION_WORDS || row->type == OPTION_SIDES;
}

static bool store_item(const struct option_row *row, const char *text, struct request *request,
                       struct error *error)
{
    void *place = (char *)request + row->offset;
    double number = 0;
    if (!*text && !option_takes_a_side(row) && row->type != OPTION_FLAG)
        return FAIL(error, ERROR_USAGE, "a value is empty");
    if (row->check && !row->check(text, error))
        return false;
    if (row->parameter)
        return store_parameter(row, text, request, error);
    switch (row->type) {
    case OPTION_FLAG:
        *(bool *)place = true;
        return true;
    case OPTION_CHARACTER:
        return parse_character(text, place, error);
    case OPTION_TEXT:
    case OPTION_WORDS:
        *(const char **)place = text;
        return true;
    case OPTION_SIDES:
        text_list_add(place, text, error);
        return error->kind == ERROR_NONE;
    case OPTION_CHOICE:
        return parse_choice(row, text, place, error);
    case OPTION_NUMBER:
    case OPTION_DURATION:
        return parse_number(row, text, place, error);
    case OPTION_PERCENT:
        return parse_percent(row, text, place, error);
    case OPTION_COUNT:
        if (!parse_number(row, text, &number, error))
            return false;
        *(size_t *)place = (size_t)number;
        return true;
    case OPTION_COUNTS:
        return parse_number(row, text, &number, error) &&
               append(place, &(size_t){(size_t)number}, sizeof(size_t), error);
    default:
        return store_text(place, text, error);
    }
}

bool option_takes_a_list(const struct option_row *row)
{
    return row->type == OPTION_TEXTS || row->type == OPTION_COUNTS ||
           (row->parameter && row->parameter->is_swept);
}

bool option_store(const struct option_row *row, const char *value, struct request *request,
                  struct error *error)
{
    if (!option_takes_a_list(row))
        return store_item(row, value, request, error);
    for (const char *rest = value; rest;) {
        const char *item = text_split(&rest, ',');
        if (!store_item(row, item + strspn(item, " "), request, error))
            return false;
    }
    return true;
}

bool option_values_are_one(const struct option_row *row, const char *a, const char *b)
{
    double first = 0;
    double second = 0;
    struct error ignored = {0};
    return text_equal(a, b) || (parse_number(row, a, &first, &ignored) &&
                                parse_number(row, b, &second, &ignored) && first == second);
}
