/* Words as cmd and PowerShell take them. A backslash is a part of a path, and escapes nothing. */
#include "base/buffer.h"
#include "base/os/escape.h"
#include "base/os/self.h"
#include "base/os/windows/win32.h"

#include <string.h>

const char *text_for_shell(const char *text)
{
    const char *plain = "abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ0123456789_-+./\\:";
    if (*text && strspn(text, plain) == strlen(text))
        return text;
    struct buffer quoted = {0};
    buffer_add(&quoted, "\"");
    for (; *text; text++) {
        if (*text == '"')
            buffer_add(&quoted, "\"");
        buffer_add_bytes(&quoted, text, 1);
    }
    buffer_add(&quoted, "\"");
    return buffer_finish(&quoted);
}

static const char *expand_variables(const char *word)
{
    static wchar_t expanded[1 << 15]; /* the longest that a variable may be */
    DWORD length = ExpandEnvironmentStringsW(wide_of(word).text, expanded, COUNT_OF(expanded));
    return length > 1 && length <= COUNT_OF(expanded) ? text_of_wide(expanded) : word;
}

/* Either kind of quote holds a word together, and %NAME% is a variable. */
bool self_expand_words(const char *text, text_list *words, struct error *error)
{
    const char *blanks = " \t\r\n";
    while (*(text += strspn(text, blanks))) {
        struct buffer word = {0};
        char quote = '\0';
        for (; *text && (quote || !strchr(blanks, *text)); text++) {
            if (*text == quote)
                quote = '\0';
            else if (!quote && strchr("\"'", *text))
                quote = *text;
            else
                buffer_add_bytes(&word, text, 1);
        }
        const char *whole = text_or(buffer_finish(&word), "");
        if (quote)
            return FAIL(error, ERROR_USAGE, "a quote in \"%s\" is not closed", whole);
        text_list_add(words, expand_variables(whole), error);
    }
    return error->kind == ERROR_NONE;
}
