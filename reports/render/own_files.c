#include "reports/render/own_files.h"

#include "base/os/descriptor.h"
#include "base/os/file.h"
#include "reports/result/store.h"

static const char *start_of(const char *path)
{
    char start[1024] = "";
    int descriptor = file_is_regular(path) ? descriptor_open(path) : NO_DESCRIPTOR;
    if (descriptor != NO_DESCRIPTOR)
        descriptor_read_some(descriptor, start, sizeof start - 1);
    descriptor_close(&descriptor);
    return text_copy(start);
}

bool is_own_result(const char *path)
{
    const char *start = start_of(path);
    return text_starts_with(start, "{\n \"schema\": ") && text_has(start, "\"workload_version\"");
}

bool is_own_page(const char *path)
{
    const char *start = start_of(path);
    return text_starts_with(start, "<!DOCTYPE html>\n<html lang=\"en\">\n<head>\n") &&
           text_has(start, "default-src 'none'; style-src 'unsafe-inline'") &&
           text_has(start, "system-ui,sans-serif;color:#1c2430;");
}

bool holds_result(const char *path)
{
    if (!file_is_regular(path))
        return false;
    struct result result;
    bool opens = result_load(&result, path, &(struct error){0});
    result_free(&result);
    return opens;
}

const char *path_beside(const char *result_path, const char *ending, bool (*is_own)(const char *))
{
    const char *path = path_with_ending(result_path, ending);
    for (unsigned number = 1; file_info(path).kind != FILE_MISSING && !is_own(path); number++) {
        const char *count = number > 1 ? text_format("-%u", number) : "";
        path = path_with_ending(result_path, text_format(".treeprobe%s%s", count, ending));
    }
    return path;
}
