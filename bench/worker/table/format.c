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

struct signature {
    size_t at;
    const char *bytes;
};

static bool has_signature(const char *bytes, size_t size, struct signature signature)
{
    return signature.at < size && text_starts_with(bytes + signature.at, signature.bytes);
}

static const char *after_blanks(const char *text)
{
    return text + strspn(text, " \t\r\n");
}

static enum table_format recognise_text(const char *text)
{
    const char *start = after_blanks(text);
    if (*start == '[')
        start = after_blanks(start + 1);
    if (*start == '{' && *after_blanks(start + 1) == '"')
        return FORMAT_JSON;
    return is_libsvm(text) ? FORMAT_LIBSVM : FORMAT_DELIMITED;
}

enum table_format format_recognise(const char *bytes, size_t size)
{
    static const struct {
        struct signature signature;
        enum table_format format;
    } formats[] = {
        {{0, "PAR1"}, FORMAT_PARQUET},
        {{0, "ARROW1"}, FORMAT_FEATHER},
        {{0, "FEA1"}, FORMAT_FEATHER},
        {{0, "\x93NUMPY"}, FORMAT_NPY},
        {{0, "\xFF\xFF\xFF\xFF"}, FORMAT_ARROW_STREAM},
        {{257, "ustar"}, FORMAT_TAR},
        {{0, "ORC"}, FORMAT_ORC},
        {{0, "PK\3\4"}, FORMAT_ZIP},
        {{0, "\xFD"
             "7zXZ"},
         FORMAT_XZ},
        {{0, "\x28\xB5\x2F\xFD"}, FORMAT_ZSTD},
        {{0, "\x04\x22\x4D\x18"}, FORMAT_LZ4},
    };
    /* A header of text may begin with "PAR1" too, but text holds no NUL. Nor need a short bzip2. */
    if (text_starts_with(bytes, "BZh") &&
        has_signature(bytes, size, (struct signature){4, "1AY&SY"}))
        return FORMAT_BZIP2;
    if (strlen(bytes) == size)
        return recognise_text(after_byte_order_mark(bytes));
    if (is_zip_of_arrays(bytes, size))
        return FORMAT_NPZ;
    for (size_t i = 0; i < COUNT_OF(formats); i++)
        if (has_signature(bytes, size, formats[i].signature))
            return formats[i].format;
    return FORMAT_DELIMITED;
}

const char *format_name_unread(const char *bytes, size_t size)
{
    static const struct {
        struct signature signature;
        const char *name;
    } formats[] = {
        {{0, "\x80"}, "a pickle, which can run code when it is read"},
        {{0, "\xD0\xCF\x11\xE0"}, "an old Excel workbook (.xls), or one with a password"},
        {{0, "\x89HDF"}, "an HDF5 file"},
        {{0, "Obj\1"}, "an Avro file"},
        {{0, "SQLite format"}, "an SQLite database"},
        {{8, "DUCK"}, "a DuckDB database"},
        {{0, "RDX"}, "an R data file"},
        {{0, "X\n"}, "an R data file"},
        {{0, "MATLAB"}, "a MATLAB file"},
        {{0, "<stata_dta>"}, "a Stata file"},
        {{0, "$FL"}, "an SPSS file"},
        {{12, "\xC2\xEA\x81\x60"}, "a SAS file"},
        {{0, "7z\xBC\xAF"}, "a 7-Zip archive"},
        {{0, "Rar!"}, "a RAR archive"},
        {{0, "______LightGBM"}, "a Dataset of LightGBM"},
    };
    if (strlen(bytes) == size)
        return NULL;
    for (size_t i = 0; i < COUNT_OF(formats); i++)
        if (has_signature(bytes, size, formats[i].signature))
            return formats[i].name;
    return NULL;
}
