#include "bench/cli/options.h"

#include "base/text.h"
#include "bench/cli/option_table.h"
#include "bench/cli/settings_flags.h"
#include "bench/protocol/table_options.h"
#include "reports/compare/compare.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>

enum { DEFAULT_TIMEOUT_S = 120, MAX_LIST_ITEMS = 1000 };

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

static bool takes_a_side(const struct option_row *row)
{
    return row->type == OPTION_WORDS || row->type == OPTION_SIDES;
}

static bool store_item(const struct option_row *row, const char *text, struct request *request,
                       struct error *error)
{
    void *place = (char *)request + row->offset;
    double number = 0;
    if (!*text && !takes_a_side(row) && row->type != OPTION_FLAG)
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

static bool takes_a_list(const struct option_row *row)
{
    return row->type == OPTION_TEXTS || row->type == OPTION_COUNTS ||
           (row->parameter && row->parameter->is_swept);
}

static bool store(const struct option_row *row, const char *value, struct request *request,
                  struct error *error)
{
    if (!takes_a_list(row))
        return store_item(row, value, request, error);
    for (const char *rest = value; rest;) {
        const char *item = text_split(&rest, ',');
        if (!store_item(row, item + strspn(item, " "), request, error))
            return false;
    }
    return true;
}

const char *option_subject(const char *name, const char *value)
{
    const struct option_row *row = option_rows();
    while (row->name && !text_equal(row->name, name))
        row++;
    if (row->offset == offsetof(struct request, engine_parameters) ||
        row->offset == offsetof(struct request, sweeps))
        return text_format("%s %s", name, setting_name(value));
    bool adds_up = takes_a_list(row) || row->type == OPTION_PAIRS || row->type == OPTION_SIDES;
    return adds_up ? NULL : name;
}

struct given_value {
    const char *subject, *text;
};

typedef LIST(struct given_value) given_list;

static bool are_one_value(const struct option_row *row, const char *a, const char *b)
{
    double first = 0;
    double second = 0;
    struct error ignored = {0};
    return text_equal(a, b) || (parse_number(row, a, &first, &ignored) &&
                                parse_number(row, b, &second, &ignored) && first == second);
}

/* If the last value won, the other would be dropped without a word. */
static bool note_value(const struct option_row *row, const char *text, given_list *given,
                       struct error *error)
{
    const char *subject = option_subject(row->name, text);
    if (!subject)
        return true;
    LIST_EACH (earlier, given)
        if (text_equal(earlier->subject, subject) && !are_one_value(row, earlier->text, text))
            return FAIL(error, ERROR_USAGE,
                        "%s is given twice, as \"%s\" and as \"%s\"; give it once", subject,
                        earlier->text, text);
    struct given_value *added = LIST_ADD(given, error);
    if (added)
        *added = (struct given_value){.subject = subject, .text = text};
    return added != NULL;
}

static const struct option_row *find_row(const struct command *command, const char *name,
                                         struct error *error)
{
    const struct option_row *row = option_rows();
    while (row->name && !text_equal(row->name, name))
        row++;
    if (row->commands & command->bit)
        return row;
    error_set(error, ERROR_USAGE, "%s has no option %s; see `treeprobe %s --help`", command->name,
              name, command->name);
    return NULL;
}

/* Takes the option that starts the arguments. Gives how many of them it used, or 0 on failure. */
static size_t take_option(const struct command *command, const char *const *arguments,
                          given_list *given, struct request *request, struct error *error)
{
    const struct option_row *row = find_row(command, setting_name(arguments[0]), error);
    if (!row)
        return 0;
    bool has_value = strchr(arguments[0], '=') != NULL;
    bool takes_next = !has_value && row->type != OPTION_FLAG;
    const char *value = takes_next ? arguments[1] : setting_text(arguments[0]);
    struct error cause = {0};
    if (has_value && row->type == OPTION_FLAG)
        error_set(error, ERROR_USAGE, "%s takes no value", row->name);
    else if (!value || (takes_next && text_starts_with(value, "--") && !takes_a_side(row)))
        error_set(error, ERROR_USAGE, "%s needs a value: %s", row->name, row->value_name);
    else if (!store(row, value, request, &cause))
        error_set(error, cause.kind, "%s: %s", row->name, cause.message);
    else if (note_value(row, value, given, error))
        return takes_next ? 2 : 1;
    return 0;
}

static void apply_classic_preset(struct request *request, struct error *error)
{
    const struct {
        const struct parameter *parameter;
        double value;
    } settings[] = {{PARAMETER(training.trees), 50},
                    {PARAMETER(training.depth), 6},
                    {PARAMETER(training.rate), 0.3},
                    {PARAMETER(training.objective), OBJECTIVE_REGRESSION},
                    {PARAMETER(constant_labels), true}};
    for (size_t i = 0; i < COUNT_OF(settings); i++)
        request_set_unless_given(request, settings[i].parameter, settings[i].value, error);
    if (!request->cycles && request->duration_s == 0)
        request->cycles = 10000;
}

/* Each of --classes and --objective multiclass implies the other. A table has its own classes. */
static void complete_classes(struct request *request, struct error *error)
{
    enum { USUAL_CLASSES = 3 };
    number_list objective = request_values(request, PARAMETER(training.objective));
    bool has_classes = request_values(request, PARAMETER(training.classes)).count > 0;
    bool is_multiclass = objective.count && objective.items[0] == OBJECTIVE_MULTICLASS;
    if (has_classes && objective.count && !is_multiclass)
        error_set(error, ERROR_USAGE, "--classes is for --objective multiclass");
    if (has_classes)
        request_set_unless_given(request, PARAMETER(training.objective), OBJECTIVE_MULTICLASS,
                                 error);
    if (is_multiclass && !request->table_path)
        request_set_unless_given(request, PARAMETER(training.classes), USUAL_CLASSES, error);
}

static bool take_operand(const struct command *command, const char *word, struct request *request,
                         struct error *error)
{
    if (command->bit == FOR_AB)
        return FAIL(error, ERROR_USAGE,
                    "\"%s\" is not an option of ab; a command comes after --, and a side of "
                    "several words needs quotes",
                    word);
    if (!command->operands)
        return FAIL(error, ERROR_USAGE,
                    "%s takes only options, and \"%s\" is not one; lists have commas and no spaces",
                    command->name, word);
    text_list_add(&request->files, word, error);
    return error->kind == ERROR_NONE;
}

static bool begins_command(const struct command *command, const char *word)
{
    if (text_equal(word, "--"))
        return command->bit & (FOR_WATCH | FOR_AB | FOR_BISECT);
    return command->bit & (FOR_WATCH | FOR_BISECT) && *word != '-';
}

/* Gives the arguments that are left. */
static const char *const *take_arguments(const struct command *command,
                                         const char *const *arguments, struct request *request,
                                         struct error *error)
{
    given_list given = {0};
    while (*arguments && !begins_command(command, *arguments) && error->kind == ERROR_NONE) {
        request->wants_help = text_equal(*arguments, "--help") || text_equal(*arguments, "-h");
        if (request->wants_help)
            break;
        if (**arguments == '-')
            arguments += take_option(command, arguments, &given, request, error);
        else
            take_operand(command, *arguments++, request, error);
    }
    free(given.items);
    return arguments;
}

bool options_parse(const struct command *command, const char *const *arguments,
                   struct request *request, struct error *error)
{
    *request = (struct request){
        .arguments = arguments, .timeout_s = DEFAULT_TIMEOUT_S, .threshold = DEFAULT_THRESHOLD};
    arguments = take_arguments(command, arguments, request, error);
    if (request->wants_help || error->kind != ERROR_NONE)
        return request->wants_help;
    request->command = text_equal(*arguments, "--") ? arguments + 1 : arguments;
    if (!settings_flags_read(request, !(command->bit & (FOR_BUNDLE | FOR_REPLAY)), error))
        return false;
    complete_classes(request, error);
    if (request->call && request->workload == WORKLOAD_TREES)
        request->workload = WORKLOAD_CALL;
    if (request->preset == PRESET_CLASSIC)
        apply_classic_preset(request, error);
    if (command->bit == FOR_WATCH && !*request->command)
        return FAIL(error, ERROR_USAGE,
                    "watch needs a command: treeprobe watch -- python train.py");
    if (error->kind != ERROR_NONE)
        return false;
    if (command->bit == FOR_AB && *arguments)
        return options_suit_a_command(request, error);
    /* The rules hold for each side of ab, once its own flags have joined these. */
    return command->bit == FOR_AB || options_fit_together(request, error);
}

void request_free(struct request *request)
{
    for (const struct option_row *row = option_rows(); row->name; row++)
        if (row->type == OPTION_TEXTS || row->type == OPTION_PAIRS || row->type == OPTION_SIDES ||
            row->type == OPTION_COUNTS)
            free(list_at((char *)request + row->offset).items);
    LIST_EACH (given, &request->parameters)
        free(given->values.items);
    free(request->parameters.items);
    free(request->settings_files.items);
    free(request->files.items);
}
