#include "bench/cli/options.h"

#include "base/text.h"
#include "bench/cli/option_table.h"
#include "bench/engines/engine.h"
#include "bench/protocol/table_options.h"
#include "reports/compare/compare.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>

enum { DEFAULT_TIMEOUT_S = 120, MAX_LIST_ITEMS = 1000 };

static bool parse_number(const struct option_row *row, const char *text, double *number,
                         struct error *error)
{
    bool whole = row->type == OPTION_COUNT || row->type == OPTION_COUNTS;
    char *end = NULL;
    *number = strtod(text, &end);
    if (whole && end != text && *end && strchr("kKmM", *end))
        *number *= strchr("kK", *end++) ? 1e3 : 1e6;
    const char *units = "smh";
    if (row->type == OPTION_DURATION && end != text && *end && strchr(units, *end))
        *number *= pow(60, (double)(strchr(units, *end++) - units));
    if (end == text || *end || strpbrk(text, "xX") ||
        (whole && fabs(*number - rint(*number)) > 1e-6))
        return FAIL(error, ERROR_USAGE, "\"%s\" is not a %snumber", text, whole ? "whole " : "");
    *number = whole ? rint(*number) : *number;
    return (*number >= row->least && *number <= row->most) ||
           FAIL(error, ERROR_USAGE, "%s is outside %.10g to %.10g", text, row->least, row->most);
}

static bool parse_choice(const struct option_row *row, const char *text, unsigned *choice,
                         struct error *error)
{
    const char *words = row->value_name;
    for (*choice = 1; *words; ++*choice) {
        size_t length = strcspn(words, "|");
        if (text_equal(text_part(words, length), text))
            return true;
        words += length + (words[length] == '|');
    }
    return FAIL(error, ERROR_USAGE, "\"%s\" is not one of %s", text, row->value_name);
}

static bool append(void *list, const void *item, size_t size, struct error *error)
{
    struct any_list any;
    memcpy(&any, list, sizeof any);
    for (size_t i = 0; i < any.count; i++)
        if (memcmp(any.items + i * size, item, size) == 0)
            return true;
    if (any.count >= MAX_LIST_ITEMS)
        return FAIL(error, ERROR_USAGE, "a list may have at most %d items", MAX_LIST_ITEMS);
    void *added = list_add(list, size, error);
    return added && memcpy(added, item, size);
}

static bool store_item(const struct option_row *row, const char *text, void *place,
                       struct error *error)
{
    double number = 0;
    if (!*text && row->type != OPTION_WORDS)
        return FAIL(error, ERROR_USAGE, "a value is empty");
    if (row->check && !row->check(text, error))
        return false;
    switch (row->type) {
    case OPTION_TEXT:
    case OPTION_WORDS:
        *(const char **)place = text;
        return true;
    case OPTION_CHOICE:
        return parse_choice(row, text, place, error);
    case OPTION_NUMBER:
    case OPTION_DURATION:
        return parse_number(row, text, place, error);
    case OPTION_PERCENT:
        if (!parse_number(row, text_part(text, strlen(text) - (text[strlen(text) - 1] == '%')),
                          &number, error))
            return false;
        *(double *)place = number / 100;
        return number >= 1 || strchr(text, '%') ||
               FAIL(error, ERROR_USAGE, "it is in per cent: write %g%% or %g%%, whichever you mean",
                    100 * number, number);
    case OPTION_COUNT:
        if (!parse_number(row, text, &number, error))
            return false;
        *(size_t *)place = (size_t)number;
        return true;
    case OPTION_COUNTS:
        return parse_number(row, text, &number, error) &&
               append(place, &(size_t){(size_t)number}, sizeof(size_t), error);
    default:
        return append(place, &(const char *){text_copy(text)}, sizeof(const char *), error);
    }
}

static bool store(const struct option_row *row, const char *value, struct request *request,
                  struct error *error)
{
    void *place = (char *)request + row->offset;
    if (row->type != OPTION_TEXTS && row->type != OPTION_COUNTS)
        return store_item(row, value, place, error);
    for (;; value++) {
        value += strspn(value, " ");
        size_t length = strcspn(value, ",");
        if (!store_item(row, text_part(value, length), place, error))
            return false;
        value += length;
        if (!*value)
            return true;
    }
}

static const struct option_row *find_row(const struct command *command, const char *name,
                                         struct error *error)
{
    const struct option_row *row = option_table;
    while (row->name && !text_equal(row->name, name))
        row++;
    if (row->commands & command->bit)
        return row;
    error_set(error, ERROR_USAGE, "%s has no option %s; see `treeprobe %s --help`", command->name,
              name, command->name);
    return NULL;
}

/* Takes one option and its value, and moves `arguments` past them. */
static bool take_option(const struct command *command, char ***arguments, struct request *request,
                        struct error *error)
{
    const char *word = *(*arguments)++;
    size_t length = strcspn(word, "=");
    const struct option_row *row = find_row(command, text_part(word, length), error);
    if (!row)
        return false;
    if (row->type == OPTION_FLAG) {
        *(bool *)((char *)request + row->offset) = true;
        return !word[length] || FAIL(error, ERROR_USAGE, "%s takes no value", row->name);
    }
    if (!word[length] &&
        (!**arguments || (text_starts_with(**arguments, "--") && row->type != OPTION_WORDS)))
        return FAIL(error, ERROR_USAGE, "%s needs a value: %s", row->name, row->value_name);
    struct error cause = {0};
    return store(row, word[length] ? word + length + 1 : *(*arguments)++, request, &cause) ||
           FAIL(error, cause.kind, "%s: %s", row->name, cause.message);
}

/* A plug-in's name is not known until a worker has loaded it. */
static bool check_parameter_owners(const struct request *request, struct error *error)
{
    LIST_EACH (engine, &request->engines)
        if (engine_word_is_plugin(*engine))
            return true;
    LIST_EACH (parameter, &request->parameters) {
        size_t length = strcspn(*parameter, ":");
        if (length < strcspn(*parameter, "=") && !engine_find(text_part(*parameter, length), error))
            return false;
    }
    return true;
}

static bool check_together(const struct request *request, struct error *error)
{
    const struct table_file *file = &request->file;
    bool has_outside_engine = false;
    LIST_EACH (engine, &request->engines)
        has_outside_engine |= !text_equal(*engine, REFERENCE_ENGINE);
    bool is_bfgs = request->workload == CHOOSE_BFGS;
    bool has_odd_size = false;
    LIST_EACH (size, &request->bfgs_sizes)
        has_odd_size |= *size % 2;
    bool has_tree_flags = file->path || file->objective || has_outside_engine ||
                          request->rows.count || request->columns.count || request->trees.count ||
                          request->depths.count || request->bins.count ||
                          request->instruction_sets.count;
    size_t parameter_bytes = 0;
    LIST_EACH (parameter, &request->parameters)
        parameter_bytes += strlen(*parameter) + 1;
    const struct {
        bool broken;
        const char *message;
    } rules[] = {
        {file->path && (request->rows.count || request->columns.count),
         "--rows and --columns are for generated tables, and --data has its own size"},
        {!file->path && (file->target || file->ignore || file->header || file->decimal),
         "--target, --ignore, --header and --decimal need --data"},
        {request->parameters.count && !has_outside_engine,
         "--param is for outside engines; name one with --engine"},
        {is_bfgs && has_tree_flags,
         "--workload bfgs takes its sizes from --parameters, and no table, tree or engine flags"},
        {!is_bfgs && request->bfgs_sizes.count,
         "--parameters needs --workload bfgs; --param passes settings to an engine"},
        {request->cycles && request->duration_s > 0, "give --cycles or --duration, not both"},
        {request->includes_data && !file->path, "--include-data needs --data"},
        {has_odd_size, "--parameters must be even, as they come in pairs"},
        {parameter_bytes > 3000, "the --param values come to more than 3000 bytes"},
        {request->l2 > 0 && request->l2 < 1e-6, "--l2 must be 0, or at least 1e-6"},
    };
    for (size_t i = 0; i < COUNT_OF(rules); i++)
        if (rules[i].broken)
            return FAIL(error, ERROR_USAGE, "%s", rules[i].message);
    return true;
}

static void suggest(size_list *list, size_t value, struct error *error)
{
    if (list->count == 0)
        append(list, &value, sizeof value, error);
}

/* Flags that were given stand. */
static void apply_classic_preset(struct request *request, struct error *error)
{
    suggest(&request->trees, 50, error);
    suggest(&request->depths, 6, error);
    request->constant_labels = true;
    request->rate = request->rate > 0 ? request->rate : 0.3;
    request->cycles = request->cycles || request->duration_s > 0 ? request->cycles : 10000;
    request->file.objective = request->file.objective ? request->file.objective : CHOOSE_REGRESSION;
}

static bool take_operand(const struct command *command, const char *word, struct request *request,
                         struct error *error)
{
    if (!command->operands)
        return FAIL(error, ERROR_USAGE,
                    "%s takes only options, and \"%s\" is not one; lists have commas and no spaces",
                    command->name, word);
    const char **file = LIST_ADD(&request->files, error);
    if (file)
        *file = word;
    return file != NULL;
}

static bool begins_command(const struct command *command, const char *word)
{
    return command->bit == FOR_WATCH && (*word != '-' || text_equal(word, "--"));
}

bool options_parse(const struct command *command, char **arguments, struct request *request,
                   struct error *error)
{
    *request = (struct request){.arguments = arguments,
                                .timeout_s = DEFAULT_TIMEOUT_S,
                                .threshold = DEFAULT_THRESHOLD,
                                .seed = DEFAULT_SEED,
                                .l2 = DEFAULT_L2,
                                .min_child_weight = DEFAULT_MIN_CHILD_WEIGHT};
    bool ok = true;
    while (ok && *arguments && !begins_command(command, *arguments)) {
        request->wants_help = text_equal(*arguments, "--help") || text_equal(*arguments, "-h");
        if (request->wants_help)
            return true;
        ok = **arguments == '-' ? take_option(command, &arguments, request, error)
                                : take_operand(command, *arguments++, request, error);
    }
    request->command = arguments + text_equal(*arguments, "--");
    if (request->preset == PRESET_CLASSIC)
        apply_classic_preset(request, error);
    request->rate = request->rate > 0 ? request->rate : DEFAULT_RATE;
    if (ok && command->bit == FOR_WATCH && !*request->command)
        return FAIL(error, ERROR_USAGE,
                    "watch needs a command: treeprobe watch -- python train.py");
    return ok && check_together(request, error) && check_parameter_owners(request, error);
}

void request_free(struct request *request)
{
    for (const struct option_row *row = option_table; row->name; row++)
        if (row->type == OPTION_TEXTS || row->type == OPTION_PAIRS || row->type == OPTION_COUNTS) {
            struct any_list list;
            memcpy(&list, (char *)request + row->offset, sizeof list);
            free(list.items);
        }
    free(request->files.items);
}
