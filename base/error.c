#include "base/error.h"

#include <stdarg.h>
#include <stdio.h>
#include <stdlib.h>

void error_set(struct error *error, enum error_kind kind, const char *format, ...)
{
    if (error->kind != ERROR_NONE)
        return;
    va_list arguments;
    va_start(arguments, format);
    vsnprintf(error->message, sizeof error->message, format, arguments);
    va_end(arguments);
    error->kind = kind;
}

void *allocate(size_t count, size_t size, struct error *error)
{
    void *memory = calloc(count ? count : 1, size);
    if (!memory)
        error_set(error, ERROR_UNAVAILABLE, "out of memory for %zu items of %zu bytes", count,
                  size);
    return memory;
}
