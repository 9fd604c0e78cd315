#include "base/os/escape.h"

#include "base/buffer.h"
#include "base/os/utf8.h"
#include "base/text.h"

#include <string.h>

static bool is_harmful(uint32_t character)
{
    static const struct {
        uint32_t first, last;
    } ranges[] = {
        {0, 0x1F},              /* control characters */
        {0x7F, 0x9F},           /* more of them */
        {0x2028, 0x202E},       /* line separators, and marks that reorder text */
        {0x2066, 0x2069},       /* more marks that reorder text */
        {0xFFFE, 0xFFFF},       /* forbidden in XML */
        {0x110000, UINT32_MAX}, /* beyond Unicode */
    };
    for (size_t i = 0; i < COUNT_OF(ranges); i++)
        if (character >= ranges[i].first && character <= ranges[i].last)
            return true;
    return false;
}

const char *text_clean(const char *text, bool keep_lines)
{
    struct buffer clean = {0};
    text = text_or(text, "");
    for (const char *end = text + strlen(text); text < end;) {
        uint32_t character = 0;
        size_t length = utf8_decode(text, (size_t)(end - text), &character);
        bool is_layout = *text == '\n' || *text == '\t';
        if (*text == '\r' || (is_layout && !keep_lines))
            buffer_add(&clean, " ");
        else if (length == 0 || (is_harmful(character) && !is_layout))
            buffer_add(&clean, "\xEF\xBF\xBD");
        else
            buffer_add_bytes(&clean, text, length);
        text += MAX_OF(length, 1);
    }
    return buffer_finish(&clean);
}
