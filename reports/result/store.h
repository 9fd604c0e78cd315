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

/* One of many files. If it is empty or damaged, it has a problem in place of its result. */
struct result_file {
    const char *path, *problem;
    struct result result;
};

typedef LIST(struct result_file) result_file_list;

/* A path that names no file is an error. `result_files_free` follows, even after a failure. */
bool result_files_load(result_file_list *files, const char *const *paths, size_t count,
                       struct error *error);
void result_files_free(result_file_list *files);

/* Fails with the first problem. */
bool result_files_are_sound(const result_file_list *files, struct error *error);

/* Moves each result to the summary's inputs, named after its file. A summary among them adds its
 * inputs. */
bool result_files_move(result_file_list *files, struct result *summary, struct error *error);

/* All of those in turn. */
bool result_load_inputs(struct result *summary, const char *const *paths, size_t count,
                        struct error *error);

/* `path` with its ".json" replaced by, or else followed by, another ending. */
const char *path_with_ending(const char *path, const char *ending);
