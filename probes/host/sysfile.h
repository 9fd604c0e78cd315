/* Small files under /proc and /sys. Callers put a root in front, "" or a saved tree for tests.
 * Nothing here allocates, so the leak checker can use it between cycles. On Windows there are
 * no such files, so nothing is read. */
#pragma once

#include "base/error.h"

/* Reads as much as fits, without trailing white space. On failure errno says why. */
PRINTF_LIKE(3) bool sysfile_read(char *text, size_t size, const char *path_format, ...);

/* The number that the file starts with, or NaN. */
PRINTF_LIKE(1) double sysfile_number(const char *path_format, ...);

/* The same for a text, which may be NULL. */
double sysfile_parse_number(const char *text);

/* What follows `key` and any ':', '=' or blanks, on the line that starts with it; or NULL. */
const char *sysfile_find(const char *text, const char *key);

/* That as a number, or NaN. */
double sysfile_find_number(const char *text, const char *key);

/* Visits the names in a folder, but not those that start with a dot. `visit` may be NULL.
 * Gives their number, or NaN. */
double sysfile_list(const char *folder, void (*visit)(void *context, const char *name),
                    void *context);
