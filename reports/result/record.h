/* Structs described by tables, so that one row a field gives JSON in, JSON out and clean-up. */
#pragma once

#include "base/list.h"

#include <jansson.h>

enum field_type {
    FIELD_TEXT,     /* const char *; left out when NULL */
    FIELD_NUMBER,   /* double; left out when NaN */
    FIELD_UNSIGNED, /* unsigned */
    FIELD_SIZE,     /* size_t */
    FIELD_BOOL,
    FIELD_ENUM,    /* written as one of `names` */
    FIELD_RECORD,  /* a struct; without a key, its fields join those around it */
    FIELD_RECORDS, /* a LIST of structs */
    FIELD_NUMBERS, /* a LIST of double */
};

struct field {
    const char *key;
    enum field_type type;
    size_t offset;
    const struct record *record;
    const char *const *names; /* ends with NULL */
};

struct record {
    size_t size;
    const struct field *fields;
    size_t field_count;
};

/* Rows of a table, for the struct that the macro OWNER names. The member's name is the key. */
#define FIELD(member, kind) FIELD_AS(#member, member, kind)
#define FIELD_AS(name, member, kind)                                                               \
    {                                                                                              \
        .key = (name), .type = FIELD_##kind, .offset = offsetof(OWNER, member)                     \
    }
#define ENUM_FIELD(member, list)                                                                   \
    {                                                                                              \
        .key = #member, .type = FIELD_ENUM, .offset = offsetof(OWNER, member), .names = (list)     \
    }
#define NESTED_FIELD(member, kind, of)                                                             \
    {                                                                                              \
        .key = #member, .type = FIELD_##kind, .offset = offsetof(OWNER, member), .record = &(of)   \
    }
#define FLAT_FIELD(member, of)                                                                     \
    {                                                                                              \
        .type = FIELD_RECORD, .offset = offsetof(OWNER, member), .record = &(of)                   \
    }
#define RECORD_OF(fields)                                                                          \
    {                                                                                              \
        sizeof(OWNER), fields, COUNT_OF(fields)                                                    \
    }

/* Makes every field absent: NaN, NULL, zero or empty. */
void record_init(const struct record *record, void *value);
void record_free(const struct record *record, void *value);

/* Appends an initialised item to a LIST of this record. */
void *record_add(const struct record *record, void *list, struct error *error);

/* Replaces each text in the value, at any depth, by what `change` makes of it. */
typedef const char *text_changer(void *context, const char *key, const char *text);
void record_change_texts(const struct record *record, void *value, text_changer *change,
                         void *context);

/* NULL when memory runs out. */
json_t *record_to_json(const struct record *record, const void *value);

/* Fills an initialised value. Unknown keys are passed over, so that later versions can add some. */
bool record_from_json(const struct record *record, const json_t *json, void *value,
                      struct error *error);
