#include "base/intern.h"
#include "base/os/encoding.h"
#include "base/os/file.h"
#include "base/os/system.h"
#include "base/os/thread.h"
#include "base/text.h"
#include "reports/result/schema.h"
#include "reports/result/store.h"

#include <errno.h>
#include <stdlib.h>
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

/* Only a file with a byte-order mark is held in memory whole, since it must be decoded first. */
static json_t *parse_file(FILE *file, json_error_t *problem, struct error *error)
{
    enum { LOWEST_START_OF_MARK = 0xEF };
    struct source source = {.file = file};
    if (ungetc(getc(file), file) < LOWEST_START_OF_MARK)
        return json_load_callback(read_more, &source, 0, problem);
    struct buffer text = {0};
    char block[BUFSIZ];
    for (size_t count = 0; (count = read_more(block, sizeof block, &source)) > 0;)
        buffer_add_bytes(&text, block, count);
    json_t *json = utf8_from_marked_text(&text, error)
                       ? json_loadb(text_or(text.bytes, ""), text.length, 0, problem)
                       : NULL;
    buffer_free(&text);
    return json;
}

/* It makes no string, so several threads may call it at once. */
static json_t *read_json(const char *path, struct error *error)
{
    FILE *file = open_result(path, error);
    if (!file)
        return NULL;
    json_error_t problem = {0};
    struct error cause = {0};
    errno = 0;
    json_t *json = parse_file(file, &problem, &cause);
    bool lacks_memory = errno == ENOMEM; /* which Jansson reports as bad syntax */
    fclose(file);
    if (!json && lacks_memory)
        error_set(error, ERROR_UNAVAILABLE, "there is not enough memory to read %s", path);
    else if (cause.kind != ERROR_NONE)
        error_set(error, cause.kind, "%s: %s", path, cause.message);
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
    if (!record_from_json(&result_record, json, result, &cause))
        return FAIL(error, cause.kind, "%s is damaged: %s", path, cause.message);
    if (result->comparisons.count && result->inputs.count < 2)
        return FAIL(error, ERROR_USAGE,
                    "%s is damaged: it has \"comparisons\", but not the two \"inputs\" that were "
                    "compared",
                    path);
    return true;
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
static size_t shared_folders(const result_file_list *files)
{
    const char *first = files->count ? files->items[0].path : "";
    size_t length = (size_t)(path_name(first) - first);
    LIST_EACH (file, files)
        while (length > 0 && (!strchr(FOLDER_SEPARATORS, first[length - 1]) ||
                              strncmp(first, file->path, length) != 0))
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

bool result_files_move(result_file_list *files, struct result *summary, struct error *error)
{
    size_t skipped = shared_folders(files);
    bool ok = true;
    LIST_EACH (file, files) {
        if (file->problem)
            continue;
        if (file->result.kind == RESULT_FLEET)
            return FAIL(error, ERROR_USAGE,
                        "%s is a comparison of folders, and holds no measurements; give the "
                        "machines' own results",
                        file->path);
        const char *name = path_with_ending(file->path + skipped, "");
        LIST_EACH (input, &file->result.inputs)
            ok = ok && add_input(summary, input,
                                 text_format("%s: %s", name, text_or(input->name, "?")), error);
        ok = ok && (file->result.inputs.count || add_input(summary, &file->result, name, error));
    }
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

static bool finish_parsing(struct parsing *parsing, result_file_list *files, struct error *error)
{
    if (parsing->has_thread)
        thread_join(&parsing->thread);
    struct result_file *file = LIST_ADD(files, error);
    if (file) {
        file->path = parsing->path;
        result_init(&file->result);
    }
    bool is_read = file && parsing->json &&
                   decode(parsing->json, &file->result, parsing->path, &parsing->error);
    json_decref(parsing->json);
    if (!file || is_read)
        return is_read;
    if (parsing->error.kind != ERROR_USAGE || !file_is_regular(file->path))
        return FAIL(error, parsing->error.kind, "%s", parsing->error.message);
    file->problem = file_info(file->path).bytes ? text_copy(parsing->error.message)
                                                : text_format("%s is empty", file->path);
    return true;
}

bool result_files_load(result_file_list *files, const char *const *paths, size_t count,
                       struct error *error)
{
    struct parsing ahead[FILES_AHEAD];
    size_t started = 0;
    bool ok = true;
    for (size_t i = 0; i < (ok ? count : started); i++) {
        for (; ok && started < MIN_OF(i + FILES_AHEAD, count); started++)
            start_parsing(&ahead[started % FILES_AHEAD], paths[started]);
        ok &= finish_parsing(&ahead[i % FILES_AHEAD], files, error);
    }
    return ok;
}

void result_files_free(result_file_list *files)
{
    LIST_EACH (file, files)
        result_free(&file->result);
    free(files->items);
}

bool result_files_are_sound(const result_file_list *files, struct error *error)
{
    LIST_EACH (file, files)
        if (file->problem)
            return FAIL(error, ERROR_USAGE, "%s", file->problem);
    return true;
}

bool result_load_inputs(struct result *summary, const char *const *paths, size_t count,
                        struct error *error)
{
    result_file_list files = {0};
    bool ok = result_files_load(&files, paths, count, error) &&
              result_files_are_sound(&files, error) && result_files_move(&files, summary, error);
    result_files_free(&files);
    return ok;
}
