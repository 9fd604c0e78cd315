#include "base/os/encoding.h"

#include "base/os/utf8.h"
#include "base/text.h"

#include <stdlib.h>
#include <string.h>

#define UTF8_MARK "\xEF\xBB\xBF"
#define LITTLE_ENDIAN_MARK "\xFF\xFE"
#define BIG_ENDIAN_MARK "\xFE\xFF"

bool text_is_utf16(const char *bytes)
{
    return text_starts_with(bytes, LITTLE_ENDIAN_MARK) || text_starts_with(bytes, BIG_ENDIAN_MARK);
}

static void swap_pairs(struct buffer *text)
{
    for (size_t i = 0; i + 1 < text->length; i += 2) {
        char first = text->bytes[i];
        text->bytes[i] = text->bytes[i + 1];
        text->bytes[i + 1] = first;
    }
}

static bool decode_utf16(struct buffer *text, struct error *error)
{
    if (text_starts_with(text->bytes, BIG_ENDIAN_MARK))
        swap_pairs(text);
    struct buffer decoded = {.room = text->length / 2 * 3 + 1};
    decoded.bytes = allocate(decoded.room, 1, error);
    if (!decoded.bytes)
        return false;
    decoded.length = utf8_from_utf16(text->bytes, text->length, decoded.bytes, decoded.room);
    buffer_free(text);
    *text = decoded;
    return text->length > 0 || FAIL(error, ERROR_USAGE, "its UTF-16 text is damaged or cut short");
}

bool utf8_from_marked_text(struct buffer *text, struct error *error)
{
    if (text_is_utf16(text->bytes) && !decode_utf16(text, error))
        return false;
    if (text->bytes && text_starts_with(text->bytes, UTF8_MARK)) {
        text->length -= strlen(UTF8_MARK);
        memmove(text->bytes, text->bytes + strlen(UTF8_MARK), text->length + 1);
    }
    return true;
}
