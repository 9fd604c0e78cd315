/* XGBoost's default format since 2.1. A value is a letter for its type and then its bytes, with the
 * most significant first. */
#include "base/list.h"
#include "bench/settings/file.h"

#include <stdint.h>

enum { MOST_NESTING = 32 };

struct cursor {
    const unsigned char *at, *end;
};

/* 0 at the end. */
static int take_letter(struct cursor *cursor)
{
    return cursor->at < cursor->end ? *cursor->at++ : 0;
}

static bool take_if(struct cursor *cursor, int letter)
{
    bool is_there = cursor->at < cursor->end && *cursor->at == letter;
    cursor->at += is_there;
    return is_there;
}

static bool is_real(int type)
{
    return type == 'd' || type == 'D';
}

/* Gives a real number's bits. */
static bool take_number(struct cursor *cursor, int type, json_int_t *number)
{
    static const struct {
        int type, bytes;
    } sizes[] = {{'i', 1}, {'U', 1}, {'I', 2}, {'l', 4}, {'L', 8}, {'d', 4}, {'D', 8}};
    int bytes = 0;
    for (size_t i = 0; i < COUNT_OF(sizes); i++)
        if (sizes[i].type == type)
            bytes = sizes[i].bytes;
    if (bytes == 0 || cursor->end - cursor->at < bytes)
        return false;
    uint64_t bits = type != 'U' && *cursor->at >= 0x80 ? UINT64_MAX : 0;
    for (int i = 0; i < bytes; i++)
        bits = bits << 8 | *cursor->at++;
    *number = (json_int_t)bits;
    return true;
}

/* Of things that each take a byte or more. */
static bool take_count(struct cursor *cursor, json_int_t *count)
{
    return take_number(cursor, take_letter(cursor), count) && *count >= 0 &&
           *count <= cursor->end - cursor->at;
}

static json_t *take_string(struct cursor *cursor)
{
    json_int_t length = 0;
    if (!take_count(cursor, &length))
        return NULL;
    const char *text = (const char *)cursor->at;
    cursor->at += length;
    return json_stringn(text, (size_t)length);
}

static json_t *take_value(struct cursor *cursor, int type, unsigned nesting);

static bool take_member(struct cursor *cursor, json_t *container, int type, unsigned nesting)
{
    json_t *key = json_is_object(container) ? take_string(cursor) : NULL;
    json_t *value = take_value(cursor, type ? type : take_letter(cursor), nesting + 1);
    bool ok = value != NULL;
    if (ok && json_is_object(container))
        ok = json_object_set(container, json_string_value(key), value) == 0;
    else if (ok && !is_real(type))
        ok = json_array_append(container, value) == 0;
    json_decref(key);
    json_decref(value);
    return ok;
}

/* It may start with the type of all its members, and with their count in place of an end mark. */
static json_t *fill(struct cursor *cursor, json_t *container, int end_mark, unsigned nesting)
{
    int type = take_if(cursor, '$') ? take_letter(cursor) : 0;
    bool is_counted = take_if(cursor, '#');
    json_int_t left = 0;
    bool ok = nesting < MOST_NESTING && (!is_counted || take_count(cursor, &left));
    while (ok && (is_counted ? left-- > 0 : !take_if(cursor, end_mark))) {
        const unsigned char *start = cursor->at;
        ok = take_member(cursor, container, type, nesting) && cursor->at > start;
    }
    if (ok)
        return container;
    json_decref(container);
    return NULL;
}

static json_t *take_value(struct cursor *cursor, int type, unsigned nesting)
{
    json_int_t number = 0;
    switch (type) {
    case '{':
        return fill(cursor, json_object(), '}', nesting);
    case '[':
        return fill(cursor, json_array(), ']', nesting);
    case 'S':
        return take_string(cursor);
    case 'T':
    case 'F':
        return json_boolean(type == 'T');
    case 'Z':
        return json_null();
    default:
        if (!take_number(cursor, type, &number))
            return NULL;
        return is_real(type) ? json_null() : json_integer(number);
    }
}

json_t *ubjson_read(const char *bytes, size_t size)
{
    const unsigned char *start = (const unsigned char *)bytes;
    struct cursor cursor = {.at = start, .end = start + size};
    return take_value(&cursor, take_letter(&cursor), 0);
}
