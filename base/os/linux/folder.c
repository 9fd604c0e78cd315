#include "base/os/file.h"
#include "base/os/pattern.h"
#include "base/os/self.h"

#include <dirent.h>
#include <errno.h>
#include <ftw.h>
#include <limits.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>

bool folder_make(const char *path, struct error *error)
{
    /* A failure further up shows again at the last step. */
    for (const char *slash = strchr(path, '/'); slash; slash = strchr(slash + 1, '/'))
        mkdir(text_part(path, (size_t)(slash - path)), 0755);
    if (mkdir(path, 0755) == 0 || (errno == EEXIST && file_info(path).kind == FILE_FOLDER))
        return true;
    return file_cannot_write(path, error);
}

/* By the XDG specification, a relative path in the variable does not count. */
const char *folder_for_state(void)
{
    const char *named = getenv("XDG_STATE_HOME");
    if (text_starts_with(named, "/"))
        return named;
    const char *home = text_or(getenv("HOME"), self_user_home());
    return text_is_empty(home) ? NULL : text_format("%s/.local/state", home);
}

void folder_list(const char *folder, const char *wildcard, text_list *paths, struct error *error)
{
    struct dirent **entries = NULL;
    int count = scandir(folder, &entries, NULL, alphasort);
    const char *separator = text_ends_with(folder, "/") ? "" : "/";
    for (int i = 0; i < count; i++) {
        const char *name = entries[i]->d_name;
        if (*name != '.' && wildcard_matches(wildcard, name))
            text_list_add(paths, text_format("%s%s%s", folder, separator, name), error);
        free(entries[i]);
    }
    free(entries);
}

void folder_list_site_packages(const char *prefix, text_list *paths, struct error *error)
{
    folder_list(text_format("%s/lib", prefix), "python*", paths, error);
    LIST_EACH (path, paths)
        *path = text_format("%s/site-packages", *path);
}

const char *path_without_drive(const char *path)
{
    return path;
}

const char *path_list_of_environment(const char *prefix)
{
    return text_format("%s/bin", prefix);
}

const char *scratch_make(const struct environment *environment, struct error *error)
{
    char path[PATH_MAX];
    snprintf(path, sizeof path, "%s/treeprobe-XXXXXX",
             text_or(environment_get(environment, "TMPDIR"), "/tmp"));
    if (mkdtemp(path))
        return text_copy(path);
    error_set(error, ERROR_UNAVAILABLE, "cannot make the folder %s: %s; set TMPDIR", path,
              strerror(errno));
    return NULL;
}

static int remove_entry(const char *path, const struct stat *status, int type, struct FTW *place)
{
    (void)status, (void)type, (void)place;
    remove(path);
    return 0;
}

void scratch_remove(const char *folder)
{
    enum { OPEN_FOLDERS = 16 };
    if (folder)
        nftw(folder, remove_entry, OPEN_FOLDERS, FTW_DEPTH | FTW_PHYS);
}
