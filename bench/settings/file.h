/* A settings file is what --params names: a JSON object, lines of NAME=VALUE, or a model or
 * configuration that XGBoost or LightGBM saved. It is only read as data. */
#pragma once

#include "reports/result/setting_value.h"

struct settings_file {
    const char *path;
    const char *engine;        /* whose settings these are, if the file or the user says */
    const char *likely_engine; /* whose form the file has, if nothing else tells */
    const char *settings;      /* a JSON object, with the names that the file has */
    const char *gaps;          /* sentences on what this kind of file does not hold; or NULL */
    size_t columns;            /* that the model was trained on; or 0 */
    bool lists_defaults;       /* a library wrote it, with every setting that it has */
};

/* The error names the path. */
bool settings_file_read(const char *path, struct settings_file *file, struct error *error);

/* The rest is for the readers of this folder. Each adds to `settings`, and fills in the file. */
typedef bool settings_reader(const json_t *root, json_t *settings, struct settings_file *file,
                             struct error *error);

/* xgboost_file.c. For a model, and for what save_config() gives. */
settings_reader xgboost_read_saved;

/* lightgbm_file.c. For what dump_model() gives, and for the text that save_model() writes. */
settings_reader lightgbm_read_dump;
bool lightgbm_read_model(const char *text, json_t *settings, struct settings_file *file,
                         struct error *error);

/* ubjson.c. Reads Universal Binary JSON as XGBoost writes it. An array of real numbers is left
 * empty, as no setting is one. NULL if the bytes are damaged. */
json_t *ubjson_read(const char *bytes, size_t size);

/* file.c. The next line without the white space around it. `rest` is NULL after the last. */
const char *settings_next_line(const char **rest);
