/* A buffer is a string that grows at its end, in linear time. All zeros is an empty one. If memory
 * runs out, it stops growing and the command fails at its end, as base/text.h describes. */
#pragma once

#include "base/error.h"

struct buffer {
    char *bytes; /* ends with a NUL; NULL while the buffer is empty */
    size_t length, room;
};

void buffer_add_bytes(struct buffer *buffer, const void *bytes, size_t count);
void buffer_add(struct buffer *buffer, const char *text);
PRINTF_LIKE(2) void buffer_format(struct buffer *buffer, const char *format, ...);

/* Adds the separator first, unless the buffer is empty. */
void buffer_join(struct buffer *buffer, const char *separator, const char *item);

/* Gives the text to the innermost text scope, and frees the buffer. */
const char *buffer_finish(struct buffer *buffer);
void buffer_free(struct buffer *buffer);
