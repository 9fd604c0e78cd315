#include "bench/worker/table/format.h"

#include "base/text.h"

#include <stdlib.h>
#include <string.h>

#define BYTE_ORDER_MARK "\xEF\xBB\xBF"
#define BLANKS " \t"

const char *after_byte_order_mark(const char *text)
{
    return text_starts_with(text, BYTE_ORDER_MARK) ? text + strlen(BYTE_ORDER_MARK) : text;
}

/* A workbook is a zip archive too, but its first member is no array. */
static bool is_zip_of_arrays(const char *bytes, size_t size)
{
    enum { NAME_LENGTH_AT = 26, NAME_AT = 30 };
    if (size < NAME_AT || !text_starts_with(bytes, "PK\3\4"))
        return false;
    const unsigned char *length = (const unsigned char *)bytes + NAME_LENGTH_AT;
    size_t name_length = length[0] + 256U * length[1];
    return name_length <= size - NAME_AT &&
           text_ends_with(text_part(bytes + NAME_AT, name_length), ".npy");
}

/* Moves past the next word of the line, if that is a number. */
static bool skip_number(const char **text)
{
    char *end = NULL;
    if (strchr(" \t\r\n", **text))
        return false;
    (void)strtod(*text, &end);
    if (end == *text || !strchr(" \t\r\n#", *end))
        return false;
    *text = end + strspn(end, BLANKS);
    return true;
}

/* The same for INDEX:NUMBER. */
static bool skip_pair(const char **text)
{
    size_t index = text_starts_with(*text, "qid:") ? 3 : strspn(*text, "0123456789");
    if (index == 0 || (*text)[index] != ':')
        return false;
    *text += index + 1;
    return skip_number(text);
}

/* The first line with more than a label decides. "5 12:30 7" is a row with a time of day in it. */
static bool is_libsvm(const char *text)
{
    enum { PAIRS_TO_SEE = 100 };
    for (;; text += strcspn(text, "\r\n")) {
        text += strspn(text, " \t\r\n");
        if (*text == '#')
            continue;
        if (!skip_number(&text))
            return false;
        size_t pairs = 0;
        for (; pairs < PAIRS_TO_SEE && !strchr("\r\n#", *text); pairs++)
            if (!skip_pair(&text))
                return false;
        if (pairs > 0)
            return true;
    }
}

enum table_format format_recognise(const char *bytes, size_t size)
{
    /* A header of text may begin with "PAR1" too, but text holds no NUL. */
    static const struct {
        const char *start;
        enum table_format format;
    } starts[] = {{"PAR1", FORMAT_PARQUET},
                  {"ARROW1", FORMAT_FEATHER},
                  {"FEA1", FORMAT_FEATHER},
                  {"\x93NUMPY", FORMAT_NPY}};
    if (strlen(bytes) == size)
        return is_libsvm(after_byte_order_mark(bytes)) ? FORMAT_LIBSVM : FORMAT_DELIMITED;
    for (size_t i = 0; i < COUNT_OF(starts); i++)
        if (text_starts_with(bytes, starts[i].start))
            return starts[i].format;
    return is_zip_of_arrays(bytes, size) ? FORMAT_NPZ : FORMAT_DELIMITED;
}
