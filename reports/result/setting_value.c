#include "reports/result/setting_value.h"

#include "base/buffer.h"
#include "base/os/environment.h"
#include "base/text.h"

#include <ctype.h>
#include <limits.h>
#include <math.h>
#include <stdlib.h>
#include <string.h>

static const char *dump(const json_t *value, size_t flags)
{
    char *json =
        json_dumps(value, flags | JSON_ENCODE_ANY | JSON_COMPACT | JSON_REAL_PRECISION(15));
    const char *text = json ? text_copy(json) : text_note_out_of_memory();
    free(json);
    return text;
}

/* The length of the whole number that starts the text, if Jansson cannot hold it; or else 0. Such a
 * number is kept as a string, since a real number would change its digits. 2^64-1 is how libraries
 * say "no limit". */
static size_t huge_number_length(const char *text)
{
    if (!isdigit((unsigned char)*text))
        return 0;
    char *end = NULL;
    bool is_huge = strtoull(text, &end, 10) > LLONG_MAX;
    return is_huge && *end != '.' && tolower((unsigned char)*end) != 'e' ? (size_t)(end - text) : 0;
}

json_t *value_from_text(const char *text)
{
    if (text_equal_any_case(text, "true") || text_equal_any_case(text, "false"))
        return json_boolean(text_equal_any_case(text, "true"));
    json_t *value = json_loads(text, JSON_DECODE_ANY, NULL);
    if (value)
        return value;
    char *end = NULL;
    double number = strtod(text, &end);
    if (end != text && !*end && isfinite(number) && !huge_number_length(text))
        return json_real(number);
    value = json_string(text);
    return value ? value : json_string("(not UTF-8)");
}

static const char *single_value_to_text(const json_t *value)
{
    if (json_is_real(value))
        return text_format("%.15g", json_real_value(value));
    if (!json_is_string(value))
        return value_to_json(value);
    return json_string_value(value);
}

const char *value_to_text(const json_t *value)
{
    struct buffer items = {0};
    for (size_t i = 0; i < json_array_size(value); i++)
        buffer_join(&items, ",", single_value_to_text(json_array_get(value, i)));
    if (value && !json_is_array(value))
        buffer_add(&items, single_value_to_text(value));
    struct buffer text = {0};
    for (size_t i = 0; i < items.length; i++)
        if (!isspace((unsigned char)items.bytes[i]))
            buffer_add_bytes(&text, items.bytes + i, 1);
    buffer_free(&items);
    return buffer_finish(&text);
}

const char *value_to_json(const json_t *value)
{
    return dump(value, 0);
}

double value_to_number(const json_t *value)
{
    json_t *read = json_is_string(value) ? value_from_text(json_string_value(value)) : NULL;
    const json_t *typed = read ? read : value;
    double number = NAN;
    if (json_is_number(typed))
        number = json_number_value(typed);
    if (json_is_boolean(typed))
        number = json_is_true(typed);
    json_decref(read);
    return number;
}

bool value_equals(const json_t *value, const char *text)
{
    if (!text)
        return false;
    json_t *other = value_from_text(text);
    bool is_same_number = value_to_number(value) == value_to_number(other);
    json_decref(other);
    return is_same_number || text_equal(value_to_text(value), text);
}

static const struct {
    const char *python, *json;
} python_words[] = {{"True", "true"}, {"False", "false"},    {"None", "null"},    {"NaN", "null"},
                    {"nan", "null"},  {"-Infinity", "null"}, {"Infinity", "null"}};

/* Of the quoted string that starts the text, with its quotes. */
static size_t quoted_length(const char *text)
{
    size_t length = 1;
    while (text[length] && text[length] != *text)
        length += text[length] == '\\' && text[length + 1] ? 2 : 1;
    return text[length] ? length + 1 : length;
}

const char *value_to_python(const json_t *value)
{
    struct buffer python = {0};
    for (const char *at = dump(value, JSON_ENSURE_ASCII); *at;) {
        size_t length = *at == '"' ? quoted_length(at) : 1;
        const char *word = NULL;
        for (size_t i = 0; !word && i < COUNT_OF(python_words); i++)
            if (text_starts_with(at, python_words[i].json)) {
                word = python_words[i].python;
                length = strlen(python_words[i].json);
            }
        if (*at == '"' && length > 2 && huge_number_length(at + 1) == length - 2)
            buffer_add_bytes(&python, at + 1, length - 2);
        else
            buffer_add_bytes(&python, word ? word : at, length);
        at += length;
    }
    return buffer_finish(&python);
}

static void add_single_quoted(struct buffer *json, const char *text, size_t length)
{
    buffer_add(json, "\"");
    for (size_t i = 1; i + 1 < length; i++) {
        if (text[i] == '"')
            buffer_add(json, "\\");
        if (text[i] != '\\' || text[i + 1] != '\'')
            buffer_add_bytes(json, text + i, 1);
    }
    buffer_add(json, "\"");
}

static void close_bracket(struct buffer *json, char bracket)
{
    size_t end = json->length;
    while (end > 0 && isspace((unsigned char)json->bytes[end - 1]))
        end--;
    if (end > 0 && json->bytes[end - 1] == ',')
        json->bytes[end - 1] = ' ';
    buffer_add(json, bracket == '}' ? "}" : "]");
}

static size_t add_number(struct buffer *json, const char *text)
{
    size_t length = strspn(text, "0123456789.eE+-");
    const char *quote = huge_number_length(text) == length ? "\"" : "";
    buffer_format(json, "%s%.*s%s", quote, (int)length, text, quote);
    return length;
}

/* Adds the strict form of what starts the text, and gives how long that was. */
static size_t add_strictly(struct buffer *json, const char *text)
{
    if (*text == '#' || text_starts_with(text, "//"))
        return strcspn(text, "\n");
    if (isdigit((unsigned char)*text))
        return add_number(json, text);
    for (size_t i = 0; i < COUNT_OF(python_words); i++)
        if (*text == *python_words[i].python && text_starts_with(text, python_words[i].python)) {
            buffer_add(json, python_words[i].json);
            return strlen(python_words[i].python);
        }
    size_t length = strchr("\"'", *text) ? quoted_length(text) : 1;
    if (*text == '\'')
        add_single_quoted(json, text, length);
    else if (strchr("}])", *text))
        close_bracket(json, *text);
    else
        buffer_add_bytes(json, *text == '(' ? "[" : text, length);
    return length;
}

json_t *value_read_loosely(const char *text, struct error *error)
{
    json_t *value = json_loads(text, JSON_DECODE_ANY, NULL);
    if (value)
        return value;
    struct buffer json = {0};
    while (*text)
        text += add_strictly(&json, text);
    json_error_t problem;
    value = json_loads(text_or(json.bytes, ""), JSON_DECODE_ANY, &problem);
    buffer_free(&json);
    if (!value)
        error_set(error, ERROR_USAGE, "line %d is not JSON: %s", problem.line, problem.text);
    return value;
}

json_t *settings_from_text(const char *json)
{
    json_t *settings = json_loads(text_or(json, "{}"), 0, NULL);
    if (json_is_object(settings))
        return settings;
    json_decref(settings);
    return json_object();
}

const char *settings_to_text(const json_t *settings)
{
    return settings ? dump(settings, JSON_SORT_KEYS) : "{}";
}

const char *settings_to_words(const json_t *settings)
{
    struct buffer words = {0};
    const char *name = NULL;
    json_t *value = NULL;
    json_object_foreach ((json_t *)settings, name, value)
        buffer_join(&words, " ", text_format("%s=%s", name, value_to_text(value)));
    return buffer_finish(&words);
}

void settings_add_words(json_t *settings, const char *words)
{
    while (!text_is_empty(words)) {
        const char *word = text_split(&words, ' ');
        if (*word)
            json_object_set_new(settings, setting_name(word), value_from_text(setting_text(word)));
    }
}
