#include "base/os/file.h"
#include "base/os/pattern.h"
#include "base/os/system.h"
#include "base/os/windows/win32.h"

#include <errno.h>
#include <stdlib.h>
#include <string.h>

static bool make_one(const char *path)
{
    return CreateDirectoryW(wide_of(path).text, NULL) || win32_fail();
}

bool folder_make(const char *path, struct error *error)
{
    /* A failure further up shows again at the last step. */
    for (const char *at = path; (at = strpbrk(at, FOLDER_SEPARATORS)); at++)
        make_one(text_part(path, (size_t)(at - path)));
    return file_info(path).kind == FILE_FOLDER || make_one(path) || file_cannot_write(path, error);
}

const char *folder_for_state(void)
{
    const wchar_t *named = _wgetenv(L"LOCALAPPDATA");
    return named && *named ? path_of_wide(named) : NULL;
}

static int by_name(const void *left, const void *right)
{
    return strcmp(*(const char *const *)left, *(const char *const *)right);
}

static void list_entries(const char *folder, text_list *paths, struct error *error)
{
    const char *separator = *path_name(folder) ? "/" : "";
    WIN32_FIND_DATAW entry;
    HANDLE search = FindFirstFileW(wide_of(text_format("%s%s*", folder, separator)).text, &entry);
    if (search == INVALID_HANDLE_VALUE)
        return;
    do {
        const char *name = text_of_wide(entry.cFileName);
        if (!text_equal(name, ".") && !text_equal(name, ".."))
            text_list_add(paths, text_format("%s%s%s", folder, separator, name), error);
    } while (FindNextFileW(search, &entry));
    FindClose(search);
}

void folder_list(const char *folder, const char *wildcard, text_list *paths, struct error *error)
{
    text_list all = {0};
    list_entries(folder, &all, error);
    if (all.count)
        qsort(all.items, all.count, sizeof *all.items, by_name);
    LIST_EACH (path, &all)
        if (*path_name(*path) != '.' && wildcard_matches(wildcard, path_name(*path)))
            text_list_add(paths, *path, error);
    free(all.items);
}

void folder_list_site_packages(const char *prefix, text_list *paths, struct error *error)
{
    text_list_add(paths, text_format("%s/Lib/site-packages", prefix), error);
}

const char *path_without_drive(const char *path)
{
    return path[0] && path[1] == ':' ? path + 2 : path;
}

/* A virtual environment has only the first. The others are conda's. */
const char *path_list_of_environment(const char *prefix)
{
    return text_format("%s/Scripts;%s;%s/Library/bin", prefix, prefix, prefix);
}

/* The user's temporary folder is private already. */
const char *scratch_make(const struct environment *environment, struct error *error)
{
    wchar_t usual[MAX_PATH + 1] = L"";
    GetTempPathW(COUNT_OF(usual), usual);
    const char *parent =
        text_or(environment_get(environment, TEMPORARY_VARIABLE), path_of_wide(usual));
    for (unsigned count = 0;; count++) {
        const char *path = text_format("%s/treeprobe-%lu-%u", parent, GetCurrentProcessId(), count);
        if (make_one(path))
            return path_resolve(path);
        if (errno != EEXIST) {
            error_set(error, ERROR_UNAVAILABLE, "cannot make the folder %s: %s; set TMP", path,
                      strerror(errno));
            return NULL;
        }
    }
}

/* A link to a folder is removed, and not followed. */
static void remove_entry(const char *path)
{
    DWORD attributes = GetFileAttributesW(wide_of(path).text);
    text_list entries = {0};
    if (attributes & FILE_ATTRIBUTE_DIRECTORY && !(attributes & FILE_ATTRIBUTE_REPARSE_POINT))
        list_entries(path, &entries, &(struct error){0});
    LIST_EACH (entry, &entries)
        remove_entry(*entry);
    free(entries.items);
    if (attributes & FILE_ATTRIBUTE_READONLY)
        SetFileAttributesW(wide_of(path).text, FILE_ATTRIBUTE_NORMAL);
    if (attributes & FILE_ATTRIBUTE_DIRECTORY)
        RemoveDirectoryW(wide_of(path).text);
    else
        DeleteFileW(wide_of(path).text);
}

void scratch_remove(const char *folder)
{
    struct text_scope scope = text_scope_open();
    if (folder)
        remove_entry(folder);
    text_scope_close(scope);
}
