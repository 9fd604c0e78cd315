/* The recursion here follows the tables, which are finite, and never the input. */
#include "reports/result/record.h"

#include "base/intern.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>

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
        if (field->type < FIELD_RECORDS)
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

static void change_text(void *place, enum field_privacy privacy, text_changer *change,
                        void *context)
{
    const char **text = place;
    if (*text)
        *text = change(context, privacy, *text);
}

void record_change_texts(const struct record *record, void *value, text_changer *change,
                         void *context)
{
    EACH_FIELD (field, record) {
        void *place = (char *)value + field->offset;
        if (field->type == FIELD_TEXT)
            change_text(place, field->privacy, change, context);
        if (field->is_open)
            change_text((char *)value + field->other_offset, field->privacy, change, context);
        if (field->type == FIELD_RECORD)
            record_change_texts(field->record, place, change, context);
        for (size_t i = 0; field->type == FIELD_TEXTS && i < list_at(place).count; i++)
            change_text(list_at(place).items + i * sizeof(char *), field->privacy, change, context);
        for (size_t i = 0; field->type == FIELD_RECORDS && i < list_at(place).count; i++)
            record_change_texts(field->record, list_at(place).items + i * field->record->size,
                                change, context);
    }
}

static const char *intern_text(void *context, enum field_privacy privacy, const char *text)
{
    (void)context, (void)privacy;
    return intern(text);
}

void record_intern(const struct record *record, void *value)
{
    record_change_texts(record, value, intern_text, NULL);
}

const char *field_enum_name(const struct field *field, unsigned value)
{
    const void *row = (const char *)field->names + value * field->name_stride;
    return *(const char *const *)row;
}
