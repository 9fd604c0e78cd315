/* Results on disk. */
#pragma once

#include "reports/result/result.h"

#include <stdio.h>

typedef bool file_writer(const void *context, FILE *out, struct error *error);
typedef bool result_writer(const struct result *result, FILE *out, struct error *error);

bool result_write_json(const struct result *result, FILE *out, struct error *error);

/* Sets the error from errno, and gives false. */
bool file_cannot_write(const char *path, struct error *error);

/* Writes a new file beside `path`, syncs it and renames it, so that `path` is always whole.
 * Something that is not a regular file, such as /dev/stdout, is written to directly. */
bool file_save(const void *context, file_writer *write, const char *path, struct error *error);
bool result_save(const struct result *result, result_writer *write, const char *path,
                 struct error *error);

/* `result` needs `result_free` whether or not this succeeds. */
bool result_load(struct result *result, const char *path, struct error *error);

/* Adds each file to the summary's inputs, named after it. A summary among them adds its inputs. */
bool result_load_inputs(struct result *summary, const char *const *paths, size_t count,
                        struct error *error);

/* `path` with its ".json" replaced by, or else followed by, another ending. */
const char *path_with_ending(const char *path, const char *ending);

/* False if either is NULL or does not exist. */
bool is_same_file(const char *a, const char *b);
bool is_regular_file(const char *path);
