#include "bench/cli/settings_flags.h"

#include "base/os/file.h"
#include "bench/engines/engine.h"

#include <string.h>

enum { KNOWN_WORD = 1000 };

/* The engine of ENGINE:FILE, or NULL. */
static const struct engine *split_word(const char *word, const char **path)
{
    *path = word;
    const char *rest = word;
    const struct engine *engine = engine_find(text_split(&rest, ':'), &(struct error){0});
    if (!engine || !rest)
        return NULL;
    *path = rest;
    return engine;
}

const char *settings_flag_with_absolute_path(const char *word)
{
    const char *path = NULL;
    const struct engine *engine = split_word(word, &path);
    return text_join(engine ? engine->name : NULL, ":", path_absolute(path));
}

static bool read_file(const char *word, struct settings_file *file, struct error *error)
{
    const char *path = NULL;
    const struct engine *named = split_word(word, &path);
    if (!settings_file_read(path, file, error))
        return false;
    if (named && file->engine && !text_equal(named->name, file->engine))
        return FAIL(error, ERROR_USAGE, "--params %s: the file is of %s", word, file->engine);
    if (named)
        file->engine = named->name;
    return true;
}

/* A library's own name for a setting counts for more than an alias that it also takes. */
static size_t weigh_word(const struct vocabulary *vocabulary, const char *name)
{
    const struct known_setting *known = vocabulary_find(vocabulary, name);
    if (!known)
        return vocabulary_role(vocabulary, name) == ROLE_NO_EFFECT ? KNOWN_WORD : 0;
    const char *names = known->names;
    return KNOWN_WORD + text_equal(text_split(&names, ' '), name);
}

static size_t count_known_words(const struct vocabulary *vocabulary, json_t *settings)
{
    const json_t *objective = json_object_get(settings, "objective");
    size_t count = vocabulary_find_objective(vocabulary, value_to_text(objective)) ? KNOWN_WORD : 0;
    const char *name = NULL;
    json_t *value = NULL;
    json_object_foreach (settings, name, value)
        count += weigh_word(vocabulary, name);
    return count;
}

/* The library that knows more of the file's words than any other does; or NULL. */
static const char *guess_engine(const struct settings_file *file)
{
    json_t *settings = settings_from_text(file->settings);
    const char *best = NULL;
    size_t most = 0;
    for (const struct engine *const *engine = outside_engines; *engine; engine++) {
        const struct vocabulary *vocabulary = (*engine)->vocabulary;
        size_t count = vocabulary ? count_known_words(vocabulary, settings) : 0;
        if (count >= most)
            best = count > most ? (*engine)->name : NULL;
        most = MAX_OF(most, count);
    }
    json_decref(settings);
    return text_or(best, file->likely_engine);
}

static void choose_engines(struct request *request, struct error *error)
{
    LIST_EACH (file, &request->settings_files) {
        file->engine = text_or(file->engine, guess_engine(file));
        if (file->engine)
            text_list_add_once(&request->engines, file->engine, error);
    }
}

static void offer(struct request *request, const struct parameter *parameter, double value,
                  struct error *error)
{
    if (!parameter_objection(parameter, value))
        request_set_unless_given(request, parameter, value, error);
}

static void offer_task(struct request *request, const struct settings_file *file,
                       const struct vocabulary *vocabulary, struct error *error)
{
    json_t *given = settings_from_text(file->settings);
    json_t *settings = vocabulary_resolve(vocabulary, given, NULL, error);
    const struct known_objective *objective = vocabulary_find_objective(
        vocabulary, value_to_text(vocabulary_get(vocabulary, settings, ROLE_OBJECTIVE)));
    bool has_classes = request_values(request, PARAMETER(training.classes)).count > 0;
    if (objective && !objective->is_unsupported && !has_classes)
        offer(request, PARAMETER(training.objective), objective->objective, error);
    number_list chosen = request_values(request, PARAMETER(training.objective));
    if (!request->table_path && chosen.count && chosen.items[0] == OBJECTIVE_MULTICLASS)
        offer(request, PARAMETER(training.classes),
              vocabulary_number(vocabulary, settings, ROLE_CLASSES), error);
    if (!request->table_path)
        offer(request, PARAMETER(columns), (double)file->columns, error);
    json_decref(settings);
    json_decref(given);
}

bool settings_flags_read(struct request *request, struct error *error)
{
    LIST_EACH (word, &request->settings_paths) {
        struct settings_file *file = LIST_ADD(&request->settings_files, error);
        if (!file || !read_file(*word, file, error))
            return false;
    }
    if (request->engines.count == 0)
        choose_engines(request, error);
    LIST_EACH (word, &request->engines) {
        const struct engine *engine = engine_find(setting_name(*word), &(struct error){0});
        const struct settings_file *file =
            engine && engine->vocabulary ? request_settings_for(request, engine->name) : NULL;
        if (file)
            offer_task(request, file, engine->vocabulary, error);
    }
    return error->kind == ERROR_NONE;
}

bool settings_files_are_distinct(const struct request *request, struct error *error)
{
    LIST_EACH (file, &request->settings_files)
        for (const struct settings_file *other = request->settings_files.items; other < file;
             other++)
            if (text_equal(other->engine, file->engine) && !text_equal(other->path, file->path))
                return FAIL(
                    error, ERROR_USAGE,
                    "--params is given twice for %s, as \"%s\" and as \"%s\". Give it once, "
                    "or compare the two with `treeprobe ab --a '--params FILE' --b "
                    "'--params FILE'`",
                    text_or(file->engine, "every engine"), other->path, file->path);
    return true;
}
