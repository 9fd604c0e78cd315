#include "base/buffer.h"
#include "base/os/escape.h"

#include <string.h>

const char *text_for_shell(const char *text)
{
    const char *plain = "abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ0123456789_-+.,/";
    if (*text && strspn(text, plain) == strlen(text))
        return text;
    struct buffer quoted = {0};
    buffer_add(&quoted, "'");
    for (; *text; text++) {
        if (*text == '\'')
            buffer_add(&quoted, "'\\''");
        else
            buffer_add_bytes(&quoted, text, 1);
    }
    buffer_add(&quoted, "'");
    return buffer_finish(&quoted);
}
