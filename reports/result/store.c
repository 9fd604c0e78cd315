#include "reports/result/store.h"

#include "base/os/file.h"
#include "reports/result/schema.h"

#include <string.h>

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

bool result_write(const struct result *result, result_writer *write, FILE *out, struct error *error)
{
    struct text_scope scope = text_scope_open();
    bool ok = write(result, out, error);
    text_scope_close(scope);
    return ok;
}

struct saving {
    const struct result *result;
    result_writer *write;
};

static bool write_saved(const void *context, FILE *out, struct error *error)
{
    const struct saving *saving = context;
    return result_write(saving->result, saving->write, out, error);
}

bool result_save(const struct result *result, result_writer *write, const char *path,
                 struct error *error)
{
    return file_save(&(struct saving){.result = result, .write = write}, write_saved, path, error);
}

const char *path_with_ending(const char *path, const char *ending)
{
    size_t length = strlen(path) - (text_ends_with(path, ".json") ? strlen(".json") : 0);
    return text_format("%s%s", text_part(path, length), ending);
}
