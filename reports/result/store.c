#include "reports/result/store.h"

#include "reports/result/schema.h"
#include "reports/result/text.h"

#include <errno.h>
#include <limits.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

enum { MAX_RESULT_MIB = 256 };

bool result_write_json(const struct result *result, FILE *out, struct error *error)
{
    json_t *json = record_to_json(&result_record, result);
    if (!json)
        return FAIL(error, ERROR_UNAVAILABLE, "out of memory for the result document");
    json_dumpf(json, out, JSON_INDENT(1) | JSON_REAL_PRECISION(12));
    fputc('\n', out);
    json_decref(json);
    return true; /* the stream remembers a failed write, for whoever closes it */
}

static bool cannot_write(const char *path, struct error *error)
{
    return FAIL(error, ERROR_USAGE, "cannot write %s: %s", path, strerror(errno));
}

static bool write_and_close(const void *context, file_writer *write, FILE *out, const char *name,
                            struct error *error)
{
    if (!out)
        return cannot_write(name, error);
    bool ok = write(context, out, error);
    /* EINVAL only says that this kind of file cannot be synced. */
    if (fflush(out) != 0 || ferror(out) || (fsync(fileno(out)) != 0 && errno != EINVAL))
        ok = cannot_write(name, error);
    return (fclose(out) == 0 || cannot_write(name, error)) && ok;
}

bool file_save(const void *context, file_writer *write, const char *path, struct error *error)
{
    struct stat status;
    if (stat(path, &status) == 0 && !S_ISREG(status.st_mode))
        return write_and_close(context, write, fopen(path, "we"), path, error);
    char resolved[PATH_MAX];
    const char *target = realpath(path, resolved) ? resolved : path; /* a link stays a link */
    const char *draft = text_format("%s.%d.tmp", target, (int)getpid());
    unlink(draft);
    bool ok = write_and_close(context, write, fopen(draft, "wxe"), path, error) &&
              (rename(draft, target) == 0 || cannot_write(path, error));
    if (!ok)
        unlink(draft);
    return ok;
}

struct saving {
    const struct result *result;
    result_writer *write;
};

static bool write_result(const void *context, FILE *out, struct error *error)
{
    const struct saving *saving = context;
    return saving->write(saving->result, out, error);
}

bool result_save(const struct result *result, result_writer *write, const char *path,
                 struct error *error)
{
    return file_save(&(struct saving){result, write}, write_result, path, error);
}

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

static json_t *read_json(const char *path, struct error *error)
{
    struct stat status;
    json_error_t problem;
    if (stat(path, &status) != 0) {
        error_set(error, ERROR_USAGE, "cannot read %s: %s", path, strerror(errno));
        return NULL;
    }
    if (S_ISDIR(status.st_mode) || status.st_size > (off_t)MAX_RESULT_MIB << 20) {
        error_set(error, ERROR_USAGE, "%s is not a result: that is a file of at most %d MiB", path,
                  MAX_RESULT_MIB);
        return NULL;
    }
    FILE *file = fopen(path, "re");
    if (!file) {
        error_set(error, ERROR_USAGE, "cannot read %s: %s", path, strerror(errno));
        return NULL;
    }
    errno = 0;
    json_t *json = json_load_callback(read_more, &(struct source){file, 0}, 0, &problem);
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
    size_t length = (size_t)(basename(paths[0]) - paths[0]);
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
        added->name = name;
        result_init(input);
    }
    return added != NULL;
}

bool result_load_inputs(struct result *summary, const char *const *paths, size_t count,
                        struct error *error)
{
    size_t skipped = shared_folders(paths, count);
    bool ok = true;
    for (size_t i = 0; ok && i < count; i++) {
        struct result file;
        const char *name = path_with_ending(paths[i] + skipped, "");
        ok = result_load(&file, paths[i], error);
        LIST_EACH (input, &file.inputs)
            ok = ok && add_input(summary, input,
                                 text_format("%s: %s", name, text_or(input->name, "?")), error);
        ok = ok && (file.inputs.count || add_input(summary, &file, name, error));
        result_free(&file);
    }
    return ok;
}

const char *path_with_ending(const char *path, const char *ending)
{
    const char *dot = strrchr(path, '.');
    int length = (int)(text_equal(dot, ".json") ? (size_t)(dot - path) : strlen(path));
    return text_format("%.*s%s", length, path, ending);
}

bool is_same_file(const char *a, const char *b)
{
    struct stat first;
    struct stat second;
    return a && b && stat(a, &first) == 0 && stat(b, &second) == 0 &&
           first.st_dev == second.st_dev && first.st_ino == second.st_ino;
}

bool is_regular_file(const char *path)
{
    struct stat status;
    return path && stat(path, &status) == 0 && S_ISREG(status.st_mode);
}
