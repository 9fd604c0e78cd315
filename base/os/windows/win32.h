/* Between treeprobe's conventions and those of Windows. Our text is UTF-8, and the system's is
 * UTF-16. The system takes either slash in a path, and the paths that we make have forward ones. */
#pragma once

#include "base/text.h"

#include <windows.h>

enum { WIDE_ROOM = 4096 };

struct wide {
    wchar_t text[WIDE_ROOM];
};

/* It allocates nothing. A text that is too long becomes empty, which names no file. */
struct wide wide_of(const char *text);

/* For a text of any length, with any NULs in it. The caller frees it. */
wchar_t *wide_allocate(const char *bytes, size_t size, struct error *error);

/* These three belong to the innermost text scope. */
const char *text_of_wide(const wchar_t *wide);
const char *path_of_wide(const wchar_t *wide);
const char *win32_message(DWORD code);

/* Sets errno from the system's last error, and gives false. */
bool win32_fail(void);

/* In the unit of 100 ns that the system counts times in. */
double win32_seconds(long long ticks);
double win32_file_seconds(FILETIME time);

/* Others may still read, write, rename and remove the file. Gives a descriptor. */
int win32_open(const char *path, DWORD access, DWORD disposition, DWORD flags);

/* The descriptor takes the handle over. An invalid one gives NO_DESCRIPTOR, with errno set. */
int descriptor_of_handle(HANDLE handle);
HANDLE handle_of_descriptor(int descriptor);

/* The variable that gives a descriptor's handle to a worker that starts through a batch file. */
#define HANDLE_VARIABLE_FORMAT "TREEPROBE_HANDLE_%d"

/* NULL if it has none. */
const char *path_of_handle(HANDLE file);
