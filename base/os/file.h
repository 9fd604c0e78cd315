/* Files and folders, by their paths. A path is always taken as it is, and never as a pattern.
 * Strings that these functions give belong to the innermost text scope. */
#pragma once

#include "base/buffer.h"
#include "base/os/environment.h"
#include "base/text.h"

#include <stdio.h>

enum file_kind { FILE_MISSING, FILE_REGULAR, FILE_FOLDER, FILE_SPECIAL };

struct file_info {
    enum file_kind kind; /* after links are followed; errno says why a file is missing */
    size_t bytes;
    unsigned long long stamp; /* it changes whenever the file is written */
    bool is_read_only;        /* by its permissions, even if this user could override them */
};

struct file_info file_info(const char *path);

/* These take NULL, which names no file. */
bool file_is_regular(const char *path);
bool file_is_same(const char *a, const char *b);

/* If not, errno says why. */
bool file_is_readable(const char *path);

/* The last part of a path, and all before it: "/usr/lib/" and "libm.so". */
const char *path_name(const char *path);
const char *path_folder(const char *path);
bool path_has_folder(const char *path);

/* The rest of a path that starts with the folder, or NULL. Any separator matches any other. */
const char *path_below(const char *folder, const char *path);

/* "/work" for "C:/work", on a system that has drives. */
const char *path_without_drive(const char *path);

/* The absolute path without links, or NULL if the file does not exist. */
const char *path_resolve(const char *path);

/* The same with only the folder resolved, so that a link, such as a virtual environment's python,
 * stays one. Anything but a file's path is given back as it is. */
const char *path_absolute(const char *path);

/* NULL on failure, and errno says why. No child inherits the file. */
FILE *file_open_to_read(const char *path);
FILE *file_open_to_write(const char *path);

/* Adds the file's bytes to the buffer. A file that cannot be opened adds none, and is no error. */
bool file_contents(const char *path, struct buffer *contents, struct error *error);

/* Sets the error from errno, and gives false. */
bool file_cannot_write(const char *path, struct error *error);

/* Fails if `file_save` would refuse the path because it is read-only. */
bool file_may_be_replaced(const char *path, struct error *error);

typedef bool file_writer(const void *context, FILE *out, struct error *error);

/* Writes a new file beside `path`, syncs it and renames it, so that `path` is always whole. It
 * keeps its permissions. Something that is not a regular file, such as /dev/stdout, is written to
 * directly. */
bool file_save(const void *context, file_writer *write, const char *path, struct error *error);

/* Makes `path` stand for an existing file, without copying that. */
bool file_link(const char *existing, const char *path, struct error *error);

/* Takes a lock that only one process can hold, and that ends with the process. Gives a descriptor
 * to close, or NO_DESCRIPTOR: with the error set on failure, and without if another holds it. */
int file_lock(const char *path, struct error *error);

/* Makes it with the folders above it. One that is there already is no error. */
bool folder_make(const char *path, struct error *error);

/* Adds the paths of the entries whose names match a wildcard of base/os/pattern.h, in order. A
 * folder that cannot be read has none. */
void folder_list(const char *folder, const char *wildcard, text_list *paths, struct error *error);

/* The first of those paths, or NULL. */
const char *folder_find(const char *folder, const char *wildcard);

/* Where a Python environment in that folder has its packages. */
void folder_list_site_packages(const char *prefix, text_list *paths, struct error *error);

/* What activating it puts in front of PATH. */
const char *path_list_of_environment(const char *prefix);

/* Where programs keep what they must remember for this user, or NULL if there is no such place. */
const char *folder_for_state(void);

/* Makes a private temporary folder where the environment says, and gives its path. */
const char *scratch_make(const struct environment *environment, struct error *error);

/* Removes it with all that is in it. Takes NULL. */
void scratch_remove(const char *folder);
