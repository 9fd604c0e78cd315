/* What base/os/file.h does alike on every system. */
#include "base/os/file.h"

#include "base/os/descriptor.h"
#include "base/os/system.h"

#include <errno.h>
#include <stdlib.h>
#include <string.h>

bool file_is_regular(const char *path)
{
    return path && file_info(path).kind == FILE_REGULAR;
}

const char *path_name(const char *path)
{
    const char *name = path;
    for (; *path; path++)
        if (strchr(FOLDER_SEPARATORS, *path))
            name = path + 1;
    return name;
}

bool path_has_folder(const char *path)
{
    return path_name(path) != path;
}

const char *path_folder(const char *path)
{
    return text_part(path, (size_t)(path_name(path) - path));
}

static bool is_separator(char sign)
{
    return sign && strchr(FOLDER_SEPARATORS, sign);
}

const char *path_below(const char *folder, const char *path)
{
    if (text_is_empty(folder) || !path)
        return NULL;
    for (; *folder; folder++, path++)
        if (*folder != *path && !(is_separator(*folder) && is_separator(*path)))
            return NULL;
    if (is_separator(folder[-1]))
        return path;
    return is_separator(*path) ? path + 1 : NULL;
}

const char *path_absolute(const char *path)
{
    if (!file_is_regular(path))
        return path;
    return text_format("%s/%s", path_resolve(text_or(path_folder(path), ".")), path_name(path));
}

bool file_contents(const char *path, struct buffer *contents, struct error *error)
{
    int descriptor = descriptor_open(path);
    bool ok = descriptor == NO_DESCRIPTOR || descriptor_contents(descriptor, contents, error);
    descriptor_close(&descriptor);
    return ok;
}

bool file_cannot_write(const char *path, struct error *error)
{
    return FAIL(error, ERROR_USAGE, "cannot write %s: %s", path, strerror(errno));
}

bool file_may_be_replaced(const char *path, struct error *error)
{
    struct file_info info = file_info(path);
    return info.kind != FILE_REGULAR || !info.is_read_only ||
           FAIL(error, ERROR_USAGE,
                "cannot write %s: it is read-only. Give another name, or make it writable", path);
}

const char *folder_find(const char *folder, const char *wildcard)
{
    text_list paths = {0};
    folder_list(folder, wildcard, &paths, &(struct error){0});
    const char *first = paths.count ? paths.items[0] : NULL;
    free(paths.items);
    return first;
}
