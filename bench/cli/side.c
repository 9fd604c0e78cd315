#include "bench/cli/side.h"

#include "base/os/descriptor.h"
#include "base/os/file.h"
#include "base/os/system.h"
#include "bench/cli/command.h"
#include "bench/cli/option_table.h"

#include <stdlib.h>
#include <string.h>

/* The later one wins if a side names both, as a virtual environment may rest on conda's Python. */
static const struct prefix_kind {
    const char *variable, *noun;
    const char *sign; /* what every such environment holds */
} prefix_kinds[] = {
    {.variable = "CONDA_PREFIX", .noun = "a conda environment", .sign = "conda-meta"},
    {.variable = "VIRTUAL_ENV", .noun = "a virtual environment", .sign = VIRTUAL_ENV_PYTHON},
};

/* A worker does it, because an expansion such as ${N:=3} changes the environment of its process. */
static bool expand_words(struct suite *suite, const char *text, struct buffer *words,
                         struct error *error)
{
    struct child_setup setup = suite_setup(suite);
    setup.input = descriptor_open_memory("a side", text, strlen(text), error);
    setup.data = descriptor_open_memory("its words", "", 0, error);
    struct job_result done;
    bool ok = suite_run_job_with(suite, &(struct job){.kind = JOB_WORDS}, &setup, &done, error) &&
              (done.status.outcome == OUTCOME_OK ||
               FAIL(error, ERROR_USAGE, "cannot split \"%s\" into words: %s", text,
                    done.status.reason)) &&
              descriptor_contents(setup.data, words, error);
    job_result_free(&done);
    descriptor_close(&setup.input);
    descriptor_close(&setup.data);
    return ok;
}

static void add_word(struct side *side, const char *word, struct error *error)
{
    if (side->own_flags.count || *word == '-')
        text_list_add(&side->own_flags, word, error);
    else if (*word != '=' && strchr(word, '='))
        text_list_add(&side->variables, word, error);
    else
        error_set(error, ERROR_USAGE, "\"%s\" is not NAME=VALUE", word);
}

/* NULL if the side does not set it. */
static const char *value_of(const struct side *side, const char *variable)
{
    const char *value = NULL;
    LIST_EACH (setting, &side->variables)
        if (text_equal(setting_name(*setting), variable))
            value = setting_text(*setting);
    return value;
}

static void find_prefix(struct side *side, const struct prefix_kind *kind, struct error *error)
{
    const char *folder = value_of(side, kind->variable);
    if (text_is_empty(folder))
        return;
    if (file_info(folder).kind != FILE_FOLDER)
        error_set(error, ERROR_USAGE, "%s names \"%s\", and there is no such folder",
                  kind->variable, folder);
    else if (file_info(text_format("%s/%s", folder, kind->sign)).kind == FILE_MISSING)
        error_set(error, ERROR_USAGE, "%s names \"%s\", which is not %s: it has no %s",
                  kind->variable, folder, kind->noun, kind->sign);
    else
        side->prefix = path_resolve(folder);
}

bool side_read(struct suite *suite, const char *flag, const char *text, struct side *side,
               struct error *error)
{
    *side = (struct side){.flag = flag};
    struct buffer words = {0};
    struct error cause = {0};
    expand_words(suite, text_or(text, ""), &words, &cause);
    for (size_t at = 0; at < words.length; at += strlen(words.bytes + at) + 1)
        add_word(side, text_copy(words.bytes + at), &cause);
    for (size_t at = 0; at < words.length; at += strlen(words.bytes + at) + 1)
        output_spares_word(suite->request->output, words.bytes + at, &cause);
    buffer_free(&words);
    for (size_t i = 0; i < COUNT_OF(prefix_kinds); i++)
        find_prefix(side, &prefix_kinds[i], &cause);
    return cause.kind == ERROR_NONE || FAIL(error, cause.kind, "%s: %s", flag, cause.message);
}

void side_free(struct side *side)
{
    free(side->variables.items);
    free(side->own_flags.items);
    *side = (struct side){0};
}

static void activate(const struct side *side, struct environment *environment, struct error *error)
{
    for (size_t i = 0; i < COUNT_OF(prefix_kinds); i++) {
        const char *folder = value_of(side, prefix_kinds[i].variable);
        environment_set(environment, prefix_kinds[i].variable,
                        text_is_empty(folder) ? NULL : path_resolve(folder), error);
    }
    if (!value_of(side, "PYTHONHOME"))
        environment_set(environment, "PYTHONHOME", NULL, error);
    const char *path = text_or(environment_get(environment, "PATH"), "/usr/bin:/bin");
    environment_set(environment, "PATH",
                    text_join(path_list_of_environment(side->prefix), PATH_LIST_SEPARATOR, path),
                    error);
}

bool side_apply(const struct side *side, struct environment *environment, struct error *error)
{
    LIST_EACH (variable, &side->variables)
        environment_add(environment, *variable, error);
    if (side->prefix)
        activate(side, environment, error);
    return error->kind == ERROR_NONE;
}

struct given_option {
    size_t words;       /* 2 if its value is a word of its own, and otherwise 1 */
    const char *target; /* what it sets: "--threads", or "--param max_bin" */
};

static struct given_option read_option(const char *word, const char *next)
{
    const char *name = setting_name(word);
    const struct option_row *row = option_rows();
    while (row->name && !text_equal(row->name, name))
        row++;
    bool takes_next = row->name && row->type != OPTION_FLAG && !strchr(word, '=') && next;
    struct given_option option = {.words = takes_next ? 2 : 1, .target = name};
    if (row->type == OPTION_PAIRS)
        option.target =
            text_format("%s %s", name, setting_name(takes_next ? next : setting_text(word)));
    return option;
}

static bool sets_itself(const struct side *side, const char *target)
{
    const text_list *flags = &side->own_flags;
    for (size_t i = 0; i < flags->count;) {
        struct given_option option =
            read_option(flags->items[i], i + 1 < flags->count ? flags->items[i + 1] : NULL);
        if (text_equal(option.target, target))
            return true;
        i += option.words;
    }
    return false;
}

bool side_merge_arguments(const struct side *side, const char *const *common, text_list *arguments,
                          struct error *error)
{
    while (*common && !text_equal(*common, "--")) {
        struct given_option option = read_option(common[0], common[1]);
        for (size_t i = 0; i < option.words && !sets_itself(side, option.target); i++)
            text_list_add(arguments, common[i], error);
        common += option.words;
    }
    LIST_EACH (word, &side->own_flags)
        text_list_add(arguments, *word, error);
    for (; *common; common++)
        text_list_add(arguments, *common, error);
    text_list_add(arguments, NULL, error);
    return error->kind == ERROR_NONE;
}

const char *side_names(const struct side *side)
{
    const char *names = NULL;
    LIST_EACH (variable, &side->variables)
        names = text_join(names, " ", setting_name(*variable));
    LIST_EACH (word, &side->own_flags)
        if (text_starts_with(*word, "--"))
            names = text_join(names, " ", setting_name(*word));
    return text_or(names, "nothing");
}
