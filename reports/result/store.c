#include "reports/result/store.h"

#include "base/text.h"
#include "reports/result/schema.h"

#include <errno.h>
#include <limits.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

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

bool file_cannot_write(const char *path, struct error *error)
{
    return FAIL(error, ERROR_USAGE, "cannot write %s: %s", path, strerror(errno));
}

static bool write_and_close(const void *context, file_writer *write, FILE *out, const char *name,
                            struct error *error)
{
    if (!out)
        return file_cannot_write(name, error);
    bool ok = write(context, out, error);
    /* EINVAL only says that this kind of file cannot be synced. */
    if (fflush(out) != 0 || ferror(out) || (fsync(fileno(out)) != 0 && errno != EINVAL))
        ok = file_cannot_write(name, error);
    return (fclose(out) == 0 || file_cannot_write(name, error)) && ok;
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
              (rename(draft, target) == 0 || file_cannot_write(path, error));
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
