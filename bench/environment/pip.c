#include "bench/environment/pip.h"

#include "base/os/command.h"
#include "base/os/file.h"
#include "base/os/system.h"
#include "bench/engines/engine.h"

#include <ctype.h>
#include <stdlib.h>
#include <string.h>

/* So pip cannot take it for an option, a path or an address. */
static bool is_plain(const char *word, const char *signs)
{
    bool is_valid = isalnum((unsigned char)*word);
    for (; *word; word++)
        is_valid &= isalnum((unsigned char)*word) || strchr(signs, *word);
    return is_valid;
}

static const char *trimmed(const char *text)
{
    text += strspn(text, " ");
    size_t length = strlen(text);
    while (length > 0 && strchr(" \r", text[length - 1]))
        length--;
    return text_part(text, length);
}

bool pip_read_requirements(const char *text, text_list *requirements, struct error *error)
{
    const char *signs = strstr(text, "==");
    const char *name = signs ? trimmed(text_part(text, (size_t)(signs - text))) : "";
    if (!signs || !is_plain(name, "._-"))
        return FAIL(error, ERROR_USAGE,
                    "--pip: \"%s\" is not NAME==V1,V2,..., such as xgboost==2.0.3,2.1.1", text);
    for (const char *rest = signs + 2; rest;) {
        const char *version = trimmed(text_split(&rest, ','));
        if (!is_plain(version, "._+!-"))
            return FAIL(error, ERROR_USAGE, "--pip: \"%s\" is not a version, such as 2.1.1",
                        version);
        text_list_add_once(requirements, text_format("%s==%s", name, version), error);
    }
    return error->kind == ERROR_NONE;
}

/* pip's errors come after its warnings, and the last one sums them up. */
static const char *last_complaint(const struct command_result *run)
{
    const char *last = NULL;
    const char *last_error = NULL;
    for (const char *rest = run->complaint; rest;) {
        const char *line = trimmed(text_split(&rest, '\n'));
        if (text_starts_with(line, "ERROR: "))
            last_error = line + strlen("ERROR: ");
        last = text_or(line, last);
    }
    return text_or(last_error, text_or(last, process_describe(run->status)));
}

static void add_words(text_list *list, const char *const *words, struct error *error)
{
    for (; *words; words++)
        text_list_add(list, *words, error);
}

static bool run_pip(const struct pip *pip, const char *const *words,
                    const struct environment *environment, struct error *error)
{
    text_list arguments = {0};
    LIST_EACH (word, &pip->command)
        text_list_add(&arguments, *word, error);
    add_words(&arguments, words, error);
    text_list_add(&arguments, NULL, error);
    struct environment own = {0};
    struct command_result run = {0};
    environment_copy(&own, environment, error);
    environment_set(&own, TEMPORARY_VARIABLE, pip->scratch, error);
    environment_set(&own, "PYTHONDONTWRITEBYTECODE", "1", error);
    struct command_call call = {
        .arguments = arguments.items, .environment = &own, .deadline = INFINITY};
    bool ok = error->kind == ERROR_NONE && command_run(&call, &run, error) &&
              (process_succeeded(run.status) ||
               FAIL(error, ERROR_UNAVAILABLE, "pip says \"%s\"", last_complaint(&run)));
    free(arguments.items);
    buffer_free(&run.output);
    environment_free(&own);
    return ok;
}

/* pip's --python looks no name up. */
static const char *path_of(const char *python, const struct environment *environment)
{
    return text_or(python_locate(python, NULL, environment).executable, python);
}

bool pip_open(struct pip *pip, const char *python, const struct environment *environment,
              struct error *error)
{
    const char *scratch = scratch_make(environment, error);
    *pip = (struct pip){.scratch = scratch ? path_resolve(scratch) : NULL};
    if (!pip->scratch)
        return false;
    if (text_has(pip->scratch, PATH_LIST_SEPARATOR))
        return FAIL(error, ERROR_USAGE,
                    "PYTHONPATH cannot hold %s, as it has a \"" PATH_LIST_SEPARATOR
                    "\". Set " TEMPORARY_VARIABLE " to another folder",
                    pip->scratch);
    /* uv and others make environments without pip. The pip on the path can install for those. */
    const char *const commands[][4] = {{python, "-m", "pip", NULL},
                                       {"pip3", "--python", path_of(python, environment), NULL}};
    for (size_t i = 0; i < COUNT_OF(commands); i++) {
        pip->command.count = 0;
        add_words(&pip->command, commands[i], error);
        if (run_pip(pip, (const char *const[]){"--version", NULL}, environment, &(struct error){0}))
            return error->kind == ERROR_NONE;
    }
    return FAIL(error, ERROR_UNAVAILABLE,
                "neither `%s -m pip` nor `pip3 --python %s` works. Install pip, or make an "
                "environment for each version, and give each with --step VIRTUAL_ENV=FOLDER",
                python, python);
}

void pip_close(struct pip *pip)
{
    free(pip->command.items);
    scratch_remove(pip->scratch);
}

/* Without its dependencies, so that the steps differ in this one package. */
const char *pip_install(const struct pip *pip, const char *requirement,
                        const struct environment *environment, struct error *error)
{
    const char *folder = text_format("%s/%s", pip->scratch, requirement);
    const char *const arguments[] = {"install",
                                     "--no-deps",
                                     "--no-user",
                                     "--no-cache-dir",
                                     "--no-compile",
                                     "--no-input",
                                     "--disable-pip-version-check",
                                     "--target",
                                     folder,
                                     requirement,
                                     NULL};
    return run_pip(pip, arguments, environment, error) ? folder : NULL;
}

static const char *bytecode_folder(const struct pip *pip)
{
    return text_format("%s/bytecode", pip->scratch);
}

static bool holds_an_engine(const char *folder)
{
    for (const struct engine *const *engine = outside_engines; *engine; engine++)
        if (file_info(text_format("%s/%s", folder, (*engine)->python_package)).kind == FILE_FOLDER)
            return true;
    return false;
}

/* An engine's library is looked for in the active environment first, and only then by Python. */
void pip_add_variables(const struct pip *pip, const char *folder,
                       const struct environment *environment, text_list *variables,
                       struct error *error)
{
    const char *path = environment_get(environment, "PYTHONPATH");
    const char *separator = text_is_empty(path) ? "" : PATH_LIST_SEPARATOR;
    text_list_add(variables, text_format("PYTHONPATH=%s%s%s", folder, separator, text_or(path, "")),
                  error);
    text_list_add(variables, text_format("PYTHONPYCACHEPREFIX=%s", bytecode_folder(pip)), error);
    text_list_add(variables, "PYTHONDONTWRITEBYTECODE=", error);
    if (holds_an_engine(folder)) {
        text_list_add(variables, "VIRTUAL_ENV=", error);
        text_list_add(variables, "CONDA_PREFIX=", error);
    }
}

/* Python saves the bytecode of each file that it imports, under that file's own path. This shows
 * where a package really came from, whatever its name and in whichever process. */
bool pip_was_used(const struct pip *pip, const char *folder, const struct result *result)
{
    const char *cache = text_format("%s%s", bytecode_folder(pip), path_without_drive(folder));
    bool was_used = file_info(cache).kind == FILE_FOLDER;
    LIST_EACH (item, &result->cases)
        was_used |= path_below(folder, item->spec.library) != NULL;
    LIST_EACH (leak, &result->leaks)
        was_used |= path_below(folder, leak->spec.library) != NULL;
    return was_used;
}
