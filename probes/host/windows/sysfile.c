/* Windows has no such files. Under Wine the same paths would lead to Linux's, so none is tried. */
#include "probes/host/sysfile.h"

#include <errno.h>
#include <math.h>

bool sysfile_read(char *text, size_t size, const char *path_format, ...)
{
    (void)size, (void)path_format;
    text[0] = '\0';
    errno = ENOENT;
    return false;
}

double sysfile_number(const char *path_format, ...)
{
    (void)path_format;
    return NAN;
}
