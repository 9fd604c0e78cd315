#include "probes/host/sysfile.h"

#include <ctype.h>
#include <dirent.h>
#include <fcntl.h>
#include <limits.h>
#include <math.h>
#include <stdalign.h>
#include <stdarg.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/syscall.h>
#include <unistd.h>

__attribute__((format(printf, 3, 0))) static bool
read_at(char *text, size_t size, const char *path_format, va_list arguments)
{
    char path[PATH_MAX];
    vsnprintf(path, sizeof path, path_format, arguments);
    text[0] = '\0';
    int file = open(path, O_RDONLY | O_CLOEXEC | O_NONBLOCK);
    if (file < 0)
        return false;
    size_t length = 0;
    ssize_t got = 0;
    while ((got = read(file, text + length, size - 1 - length)) > 0)
        length += (size_t)got;
    close(file);
    while (length > 0 && isspace((unsigned char)text[length - 1]))
        length--;
    text[length] = '\0';
    return got == 0;
}

bool sysfile_read(char *text, size_t size, const char *path_format, ...)
{
    va_list arguments;
    va_start(arguments, path_format);
    bool ok = read_at(text, size, path_format, arguments);
    va_end(arguments);
    return ok;
}

double sysfile_number(const char *path_format, ...)
{
    char text[64];
    va_list arguments;
    va_start(arguments, path_format);
    read_at(text, sizeof text, path_format, arguments);
    va_end(arguments);
    return sysfile_parse_number(text);
}

double sysfile_list(const char *folder, void (*visit)(void *context, const char *name),
                    void *context)
{
    int file = open(folder, O_RDONLY | O_DIRECTORY | O_CLOEXEC);
    if (file < 0)
        return NAN;
    alignas(struct dirent64) char entries[4096];
    double count = 0;
    for (ssize_t got = 0; (got = syscall(SYS_getdents64, file, entries, sizeof entries)) > 0;)
        for (ssize_t at = 0; at < got;) {
            const struct dirent64 *entry = (const void *)(entries + at);
            at += entry->d_reclen;
            count += entry->d_name[0] != '.';
            if (visit && entry->d_name[0] != '.')
                visit(context, entry->d_name);
        }
    close(file);
    return count;
}
