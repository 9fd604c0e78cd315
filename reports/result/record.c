/* The recursion here follows the tables, which are finite, and never the input. */
#include "reports/result/record.h"

#include "base/escape.h"
#include "base/intern.h"
#include "base/text.h"

#include <limits.h>
#include <math.h>
#include <stdlib.h>
#include <string.h>

#define EACH_FIELD(each, record)                                                                   \
    for (const struct field *(each) = (record)->fields;                                            \
         (each) < (record)->fields + (record)->field_count; (each)++)

static struct any_list list_at(const void *place)
{
    struct any_list list;
    memcpy(&list, place, sizeof list);
    return list;
}

void record_init(const struct record *record, void *value)
{
    memset(value, 0, record->size);
    EACH_FIELD (field, record) {
        void *place = (char *)value + field->offset;
        if (field->type == FIELD_NUMBER)
            *(double *)place = NAN;
        if (field->type == FIELD_RECORD)
            record_init(field->record, place);
    }
}

void record_free(const struct record *record, void *value)
{
    EACH_FIELD (field, record) {
        void *place = (char *)value + field->offset;
        if (field->type == FIELD_RECORD)
            record_free(field->record, place);
        if (field->type != FIELD_RECORDS && field->type != FIELD_NUMBERS)
            continue;
        struct any_list list = list_at(place);
        for (size_t i = 0; field->record && i < list.count; i++)
            record_free(field->record, list.items + i * field->record->size);
        free(list.items);
        memset(place, 0, sizeof list);
    }
}

void *record_add(const struct record *record, void *list, struct error *error)
{
    void *item = list_add(list, record->size, error);
    if (item)
        record_init(record, item);
    return item;
}

void record_change_texts(const struct record *record, void *value, text_changer *change,
                         void *context)
{
    EACH_FIELD (field, record) {
        void *place = (char *)value + field->offset;
        if (field->type == FIELD_TEXT && *(const char **)place)
            *(const char **)place = change(context, field->key, *(const char **)place);
        if (field->type == FIELD_RECORD)
            record_change_texts(field->record, place, change, context);
        for (size_t i = 0; field->type == FIELD_RECORDS && i < list_at(place).count; i++)
            record_change_texts(field->record, list_at(place).items + i * field->record->size,
                                change, context);
    }
}

static json_t *number_to_json(double number)
{
    if (!isfinite(number))
        return json_null();
    bool whole = number == rint(number) && fabs(number) <= 0x1p53;
    return whole ? json_integer((json_int_t)number) : json_real(number);
}

static json_t *list_to_json(const struct field *field, struct any_list list)
{
    json_t *array = json_array();
    for (size_t i = 0; array && i < list.count; i++) {
        json_t *item = field->record
                           ? record_to_json(field->record, list.items + i * field->record->size)
                           : number_to_json(((const double *)(void *)list.items)[i]);
        if (json_array_append_new(array, item) != 0) {
            json_decref(array);
            return NULL;
        }
    }
    return array;
}

static json_t *field_to_json(const struct field *field, const void *place)
{
    switch (field->type) {
    case FIELD_TEXT: {
        const char *text = *(const char *const *)place;
        return text ? json_string(text_clean(text, true)) : json_null();
    }
    case FIELD_NUMBER:
        return number_to_json(*(const double *)place);
    case FIELD_UNSIGNED:
        return json_integer(*(const unsigned *)place);
    case FIELD_SIZE:
        return json_integer((json_int_t) * (const size_t *)place);
    case FIELD_BOOL:
        return json_boolean(*(const bool *)place);
    case FIELD_ENUM:
        return json_string(field->names[*(const unsigned *)place]);
    case FIELD_RECORD:
        return record_to_json(field->record, place);
    default:
        return list_to_json(field, list_at(place));
    }
}

/* A struct that holds no text and no number says nothing. */
static bool is_blank(const struct record *record, const void *value)
{
    EACH_FIELD (field, record) {
        const void *place = (const char *)value + field->offset;
        if ((field->type == FIELD_TEXT && *(const char *const *)place) ||
            (field->type == FIELD_NUMBER && !isnan(*(const double *)place)) ||
            (field->type == FIELD_RECORDS && list_at(place).count) ||
            (field->type == FIELD_RECORD && !is_blank(field->record, place)))
            return false;
    }
    return true;
}

json_t *record_to_json(const struct record *record, const void *value)
{
    json_t *object = json_object();
    EACH_FIELD (field, record) {
        const void *place = (const char *)value + field->offset;
        if (field->type == FIELD_RECORD && field->key && is_blank(field->record, place))
            continue;
        json_t *json = field_to_json(field, place);
        if (json_is_null(json))
            continue;
        if (field->key ? json_object_set_new(object, field->key, json)
                       : json_object_update_new(object, json)) {
            json_decref(object);
            return NULL;
        }
    }
    return object;
}

static bool enum_from_json(const struct field *field, const json_t *json, unsigned *place)
{
    for (unsigned i = 0; field->names[i]; i++)
        if (text_equal(field->names[i], json_string_value(json))) {
            *place = i;
            return true;
        }
    return false;
}

static bool list_from_json(const struct field *field, const json_t *json, void *list,
                           struct error *error)
{
    enum { MAX_ITEMS = 25000 };
    if (json_array_size(json) > MAX_ITEMS)
        return FAIL(error, ERROR_USAGE, "\"%s\" has more than %d items", field->key, MAX_ITEMS);
    for (size_t i = 0; i < json_array_size(json); i++) {
        const json_t *item = json_array_get(json, i);
        void *added = field->record ? record_add(field->record, list, error)
                                    : list_add(list, sizeof(double), error);
        if (!added || (field->record && !record_from_json(field->record, item, added, error)))
            return false;
        if (!field->record)
            *(double *)added = json_is_number(item) ? json_number_value(item) : (double)NAN;
    }
    return json_is_array(json);
}

static bool field_from_json(const struct field *field, const json_t *json, void *place,
                            struct error *error)
{
    json_int_t whole = json_is_integer(json) ? json_integer_value(json) : -1;
    switch (field->type) {
    case FIELD_TEXT:
        *(const char **)place = intern(json_string_value(json));
        return json_is_string(json);
    case FIELD_NUMBER:
        *(double *)place = json_is_number(json) ? json_number_value(json) : (double)NAN;
        return json_is_number(json);
    case FIELD_UNSIGNED:
        *(unsigned *)place = (unsigned)whole;
        return whole >= 0 && whole <= UINT_MAX;
    case FIELD_SIZE:
        *(size_t *)place = (size_t)whole;
        return whole >= 0;
    case FIELD_BOOL:
        *(bool *)place = json_is_true(json);
        return json_is_boolean(json);
    case FIELD_ENUM:
        return enum_from_json(field, json, place);
    case FIELD_RECORD:
        return record_from_json(field->record, json, place, error);
    default:
        return list_from_json(field, json, place, error);
    }
}

/* Two fields may share a key, as a fact's number and text do: then one of them must take it. */
static bool is_for_another_field(const struct record *record, const struct field *field,
                                 const json_t *json)
{
    enum field_type wanted = json_is_string(json) ? FIELD_TEXT : FIELD_NUMBER;
    EACH_FIELD (other, record)
        if (other != field && other->type == wanted && text_equal(other->key, field->key))
            return true;
    return false;
}

bool record_from_json(const struct record *record, const json_t *json, void *value,
                      struct error *error)
{
    if (!json_is_object(json))
        return FAIL(error, ERROR_USAGE, "an object was expected");
    EACH_FIELD (field, record) {
        const json_t *member = field->key ? json_object_get(json, field->key) : json;
        if (member && !json_is_null(member) &&
            !field_from_json(field, member, (char *)value + field->offset, error) &&
            !is_for_another_field(record, field, member))
            return FAIL(error, ERROR_USAGE, "\"%s\" has a value of the wrong kind",
                        text_or(field->key, ""));
    }
    return true;
}
