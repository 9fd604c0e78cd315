/* Results on disk: saving one in any format, and loading one or many from JSON. */
#pragma once

#include "reports/result/result.h"

#include <stdio.h>

/* One output format. */
typedef bool result_writer(const struct result *result, FILE *out, struct error *error);

result_writer result_write_json;

/* Calls the writer in a text scope of its own. */
bool result_write(const struct result *result, result_writer *write, FILE *out,
                  struct error *error);

/* The file is whole at every moment, as with `file_save`. */
bool result_save(const struct result *result, result_writer *write, const char *path,
                 struct error *error);

/* `result` needs `result_free` whether or not this succeeds. */
bool result_load(struct result *result, const char *path, struct error *error);

/* Adds each file to the summary's inputs, named after it. A summary among them adds its inputs. */
bool result_load_inputs(struct result *summary, const char *const *paths, size_t count,
                        struct error *error);

/* `path` with its ".json" replaced by, or else followed by, another ending. */
const char *path_with_ending(const char *path, const char *ending);
