#include "base/intern.h"
#include "base/os/file.h"
#include "base/os/thread.h"
#include "base/text.h"
#include "reports/result/schema.h"
#include "reports/result/store.h"

#include <errno.h>
#include <string.h>

enum { MAX_RESULT_MIB = 256, FILES_AHEAD = 4 };

struct source {
    FILE *file;
    size_t bytes;
};

/* Jansson's own reader locks the stream for every byte, and would follow a pipe without end. */
static size_t read_more(void *buffer, size_t room, void *context)
{
    struct source *source = context;
    size_t got = fread(buffer, 1, room, source->file);
    source->bytes += got;
    return source->bytes > (size_t)MAX_RESULT_MIB << 20 ? 0 : got;
}

static FILE *open_result(const char *path, struct error *error)
{
    struct file_info info = file_info(path);
    if (info.kind == FILE_FOLDER || info.bytes > (size_t)MAX_RESULT_MIB << 20) {
        error_set(error, ERROR_USAGE, "%s is not a result: that is a file of at most %d MiB", path,
                  MAX_RESULT_MIB);
        return NULL;
    }
    FILE *file = file_open_to_read(path);
    if (!file)
        error_set(error, ERROR_USAGE, "cannot read %s: %s", path, strerror(errno));
    return file;
}

/* It makes no string, so several threads may call it at once. */
static json_t *read_json(const char *path, struct error *error)
{
    FILE *file = open_result(path, error);
    if (!file)
        return NULL;
    json_error_t problem;
    errno = 0;
    json_t *json = json_load_callback(read_more, &(struct source){.file = file}, 0, &problem);
    bool lacks_memory = errno == ENOMEM; /* which Jansson reports as bad syntax */
    fclose(file);
    if (!json && lacks_memory)
        error_set(error, ERROR_UNAVAILABLE, "there is not enough memory to read %s", path);
    else if (!json)
        error_set(error, ERROR_USAGE, "%s is not a treeprobe result: line %d: %s", path,
                  problem.line, problem.text);
    return json;
}

static bool decode(const json_t *json, struct result *result, const char *path, struct error *error)
{
    json_int_t schema = json_integer_value(json_object_get(json, "schema"));
    if (schema < 1)
        return FAIL(error, ERROR_USAGE, "%s is not a treeprobe result: it has no \"schema\"", path);
    if (schema > RESULT_SCHEMA)
        return FAIL(error, ERROR_USAGE,
                    "%s has schema %lld, and this treeprobe reads up to %d: update it", path,
                    schema, RESULT_SCHEMA);
    struct error cause = {0};
    return record_from_json(&result_record, json, result, &cause) ||
           FAIL(error, cause.kind, "%s is damaged: %s", path, cause.message);
}

bool result_load(struct result *result, const char *path, struct error *error)
{
    result_init(result);
    json_t *json = read_json(path, error);
    bool ok = json && decode(json, result, path, error);
    json_decref(json);
    return ok;
}

/* How many bytes of folders all the paths begin with. */
static size_t shared_folders(const char *const *paths, size_t count)
{
    size_t length = (size_t)(path_name(paths[0]) - paths[0]);
    for (size_t i = 1; i < count; i++)
        while (length > 0 &&
               (paths[0][length - 1] != '/' || strncmp(paths[0], paths[i], length) != 0))
            length--;
    return length;
}

static bool add_input(struct result *summary, struct result *input, const char *name,
                      struct error *error)
{
    struct result *added = LIST_ADD(&summary->inputs, error);
    if (added) {
        *added = *input;
        added->name = intern(name);
        result_init(input);
    }
    return added != NULL;
}

static bool add_file(struct result *summary, const json_t *json, const char *path, const char *name,
                     struct error *error)
{
    struct result file;
    result_init(&file);
    bool ok = decode(json, &file, path, error);
    LIST_EACH (input, &file.inputs)
        ok = ok && add_input(summary, input, text_format("%s: %s", name, text_or(input->name, "?")),
                             error);
    ok = ok && (file.inputs.count || add_input(summary, &file, name, error));
    result_free(&file);
    return ok;
}

/* Parsing is nine tenths of a report on many results, so it runs ahead on other threads. */
struct parsing {
    const char *path;
    struct thread thread;
    json_t *json;
    struct error error;
    bool has_thread;
};

static void parse(void *context)
{
    struct parsing *parsing = context;
    parsing->json = read_json(parsing->path, &parsing->error);
}

static void start_parsing(struct parsing *parsing, const char *path)
{
    *parsing = (struct parsing){.path = path, .thread = {.function = parse, .context = parsing}};
    parsing->has_thread = thread_start(&parsing->thread, &(struct error){0});
    if (!parsing->has_thread)
        parse(parsing);
}

static json_t *finish_parsing(struct parsing *parsing, struct error *error)
{
    if (parsing->has_thread)
        thread_join(&parsing->thread);
    if (!parsing->json)
        error_set(error, parsing->error.kind, "%s", parsing->error.message);
    return parsing->json;
}

bool result_load_inputs(struct result *summary, const char *const *paths, size_t count,
                        struct error *error)
{
    struct parsing ahead[FILES_AHEAD];
    size_t skipped = shared_folders(paths, count);
    size_t started = 0;
    bool ok = true;
    for (size_t i = 0; i < (ok ? count : started); i++) {
        for (; ok && started < MIN_OF(i + FILES_AHEAD, count); started++)
            start_parsing(&ahead[started % FILES_AHEAD], paths[started]);
        json_t *json = finish_parsing(&ahead[i % FILES_AHEAD], error);
        ok = ok && json &&
             add_file(summary, json, paths[i], path_with_ending(paths[i] + skipped, ""), error);
        json_decref(json);
    }
    return ok;
}
