#include "base/buffer.h"

#include "base/text.h"

#include <stdlib.h>
#include <string.h>

void buffer_add_bytes(struct buffer *buffer, const void *bytes, size_t count)
{
    size_t needed = buffer->length + count + 1;
    if (needed > buffer->room) {
        size_t room = MAX_OF(needed, 2 * buffer->room);
        char *larger = realloc(buffer->bytes, room);
        if (!larger) {
            text_note_out_of_memory();
            return;
        }
        buffer->bytes = larger;
        buffer->room = room;
    }
    memcpy(buffer->bytes + buffer->length, bytes, count);
    buffer->length += count;
    buffer->bytes[buffer->length] = '\0';
}

void buffer_add(struct buffer *buffer, const char *text)
{
    buffer_add_bytes(buffer, text, strlen(text));
}

void buffer_format(struct buffer *buffer, const char *format, ...)
{
    struct text_scope scope = text_scope_open();
    va_list arguments;
    va_start(arguments, format);
    buffer_add(buffer, text_vformat(format, arguments));
    va_end(arguments);
    text_scope_close(scope);
}

void buffer_join(struct buffer *buffer, const char *separator, const char *item)
{
    if (buffer->length > 0)
        buffer_add(buffer, separator);
    buffer_add(buffer, item);
}

const char *buffer_finish(struct buffer *buffer)
{
    const char *text = text_part(buffer->bytes ? buffer->bytes : "", buffer->length);
    buffer_free(buffer);
    return text;
}

void buffer_free(struct buffer *buffer)
{
    free(buffer->bytes);
    *buffer = (struct buffer){0};
}
