#include "base/text.h"

#include <locale.h>
#include <search.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <wchar.h>
#include <wctype.h>

static void *kept_strings;
static bool ran_out;

static int by_text(const void *a, const void *b)
{
    return strcmp(a, b);
}

/* Takes over a string from malloc. */
static const char *adopt(char *text)
{
    char **kept = text ? tsearch(text, &kept_strings, by_text) : NULL;
    ran_out |= !kept;
    const char *result = kept ? *kept : "(out of memory)";
    if (result != text)
        free(text);
    return result;
}

bool text_ran_out_of_memory(void)
{
    return ran_out;
}

const char *text_keep(const char *text)
{
    return text ? adopt(strdup(text)) : NULL;
}

const char *text_keep_part(const char *text, size_t length)
{
    return adopt(strndup(text, length));
}

const char *text_vformat(const char *format, va_list arguments)
{
    char *text = NULL;
    return adopt(vasprintf(&text, format, arguments) < 0 ? NULL : text);
}

const char *text_format(const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    const char *text = text_vformat(format, arguments);
    va_end(arguments);
    return text;
}

static bool is_harmful(wchar_t character)
{
    bool reorders_text = (character >= 0x202A && character <= 0x202E) ||
                         (character >= 0x2066 && character <= 0x2069);
    return iswcntrl((wint_t)character) || reorders_text || character > 0x10FFFF ||
           character == 0xFFFE || character == 0xFFFF; /* XML forbids these */
}

static void write_clean(FILE *out, const char *text, bool keep_lines)
{
    for (const char *end = text + strlen(text); text < end;) {
        wchar_t character = 0;
        size_t length = mbrtowc(&character, text, (size_t)(end - text), &(mbstate_t){0});
        bool broken = length > (size_t)(end - text);
        if (strchr("\n\t\r", *text))
            fputc(keep_lines && *text != '\r' ? *text : ' ', out);
        else if (broken || is_harmful(character))
            fputs("\xEF\xBF\xBD", out);
        else
            fwrite(text, 1, length, out);
        text += broken ? 1 : length;
    }
}

const char *text_clean(const char *text, bool keep_lines)
{
    static locale_t utf8;
    if (!utf8)
        utf8 = newlocale(LC_CTYPE_MASK, "C.UTF-8", NULL);
    char *clean = NULL;
    size_t size = 0;
    FILE *out = open_memstream(&clean, &size);
    if (out) {
        locale_t before = uselocale(utf8);
        write_clean(out, text_or(text, ""), keep_lines);
        uselocale(before);
        fclose(out);
    }
    return adopt(clean);
}

const char *text_for_shell(const char *text)
{
    if (*text &&
        !text[strspn(text, "abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ0123456789_-+./")])
        return text;
    const char *quoted = "";
    for (const char *quote = NULL; (quote = strchr(text, '\'')); text = quote + 1)
        quoted = text_format("%s%.*s'\\''", quoted, (int)(quote - text), text);
    return text_format("'%s%s'", quoted, text);
}

const char *text_join(const char *list, const char *separator, const char *item)
{
    return text_is_empty(list) ? text_keep(item) : text_format("%s%s%s", list, separator, item);
}

bool text_is_empty(const char *text)
{
    return !text || !*text;
}

bool text_equal(const char *a, const char *b)
{
    return strcmp(a ? a : "", b ? b : "") == 0;
}

bool text_starts_with(const char *text, const char *prefix)
{
    return strncmp(text ? text : "", prefix, strlen(prefix)) == 0;
}

const char *text_or(const char *text, const char *otherwise)
{
    return text && *text ? text : otherwise;
}

bool text_has(const char *text, const char *part)
{
    return strstr(text ? text : "", part) != NULL;
}
