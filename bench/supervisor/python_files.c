#include "bench/supervisor/python_files.h"

#include "base/intern.h"
#include "base/os/embed.h"
#include "base/os/file.h"

EMBED_TEXT(arrays_module, "bench/python/treeprobe_arrays.py");
EMBED_TEXT(call_module, "bench/python/treeprobe_call.py");
EMBED_TEXT(catboost_module, "bench/python/treeprobe_catboost.py");
EMBED_TEXT(child_module, "bench/python/treeprobe_child.py");
EMBED_TEXT(children_module, "bench/python/treeprobe_children.py");
EMBED_TEXT(engine_module, "bench/python/treeprobe_engine.py");
EMBED_TEXT(census_module, "bench/python/treeprobe_census.py");
EMBED_TEXT(failure_module, "bench/python/treeprobe_failure.py");
EMBED_TEXT(holders_module, "bench/python/treeprobe_holders.py");
EMBED_TEXT(imports_module, "bench/python/treeprobe_imports.py");
EMBED_TEXT(look_module, "bench/python/treeprobe_look.py");
EMBED_TEXT(packages_module, "bench/python/treeprobe_packages.py");
EMBED_TEXT(sklearn_module, "bench/python/treeprobe_sklearn.py");
EMBED_TEXT(system_module, PYTHON_SYSTEM_FILE);
EMBED_TEXT(table_module, "bench/python/treeprobe_table.py");
EMBED_TEXT(columns_module, "bench/python/treeprobe_columns.py");
EMBED_TEXT(folder_module, "bench/python/treeprobe_folder.py");
EMBED_TEXT(unpack_module, "bench/python/treeprobe_unpack.py");
EMBED_TEXT(record_module, "bench/python/treeprobe_record.py");
EMBED_TEXT(sites_module, "bench/python/treeprobe_sites.py");
EMBED_TEXT(start_up_module, "bench/python/sitecustomize.py");
EMBED_TEXT(wrappers_module, "bench/python/treeprobe_wrappers.py");
EMBED_TEXT(worker_module, "bench/python/treeprobe_worker.py");

static const struct module {
    const char *file, *text;
} modules[] = {
    {"sitecustomize.py", start_up_module},      {"treeprobe_arrays.py", arrays_module},
    {"treeprobe_call.py", call_module},         {"treeprobe_census.py", census_module},
    {"treeprobe_failure.py", failure_module},   {"treeprobe_holders.py", holders_module},
    {"treeprobe_imports.py", imports_module},   {"treeprobe_look.py", look_module},
    {"treeprobe_packages.py", packages_module}, {"treeprobe_record.py", record_module},
    {"treeprobe_sites.py", sites_module},       {"treeprobe_table.py", table_module},
    {"treeprobe_worker.py", worker_module},     {"treeprobe_wrappers.py", wrappers_module},
    {"treeprobe_catboost.py", catboost_module}, {"treeprobe_engine.py", engine_module},
    {"treeprobe_sklearn.py", sklearn_module},   {"treeprobe_system.py", system_module},
    {"treeprobe_columns.py", columns_module},   {"treeprobe_folder.py", folder_module},
    {"treeprobe_unpack.py", unpack_module},     {"treeprobe_child.py", child_module},
    {"treeprobe_children.py", children_module},
};

static bool write_module(const char *folder, const struct module *module, struct error *error)
{
    const char *path = text_format("%s/%s", folder, module->file);
    FILE *file = file_open_to_write(path);
    if (!file)
        return file_cannot_write(path, error);
    bool is_written = fputs(module->text, file) >= 0;
    return (fclose(file) == 0 && is_written) || file_cannot_write(path, error);
}

bool python_files_write(const char **folder, const struct environment *environment,
                        struct error *error)
{
    if (*folder)
        return true;
    *folder = intern(scratch_make(environment, error));
    bool ok = *folder != NULL;
    for (size_t i = 0; ok && i < COUNT_OF(modules); i++)
        ok = write_module(*folder, &modules[i], error);
    return ok;
}
