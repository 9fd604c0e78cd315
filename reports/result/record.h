/* A record is a table that describes a struct, with a row for each field. That one row gives the
 * field's JSON in both directions, its clean-up, and what a bundle may show of it. */
#pragma once

#include "base/list.h"

#include <jansson.h>

enum field_type {
    FIELD_TEXT,     /* const char *; left out when NULL */
    FIELD_NUMBER,   /* double; left out when NaN */
    FIELD_UNSIGNED, /* unsigned */
    FIELD_SIZE,     /* size_t */
    FIELD_BOOL,
    FIELD_ENUM,    /* written as its name; left out when that is "" */
    FIELD_RECORD,  /* a struct; without a key, its fields join those around it */
    FIELD_RECORDS, /* a LIST of structs */
    FIELD_NUMBERS, /* a LIST of double */
    FIELD_TEXTS,   /* a LIST of const char * */
};

/* What a bundle does with a text before it goes to a vendor. Numbers and names of enums stay. */
enum field_privacy {
    PRIVACY_ON_REQUEST, /* the default: it is left out unless the user gives --include-text */
    PRIVACY_PUBLIC,     /* it stays as it is: nothing of the user's can get into it */
    PRIVACY_SCRUBBED,   /* the system or a driver says it; folders and names are masked */
    PRIVACY_LOG,        /* the same, unless the work had the user's code, table or settings */
    PRIVACY_PATH,       /* of a library; only the file's name stays */
    PRIVACY_ID,         /* it is made anew from what the bundle shows of its case */
    PRIVACY_TABLE,      /* it comes from the user's table, and goes unless the table is included */
    PRIVACY_CODE,       /* a name in the user's code; it goes unless the code is included */
    PRIVACY_LEFT_OUT,   /* it is never in a bundle */
};

struct field {
    const char *key;
    size_t offset;
    enum field_type type;
    enum field_privacy privacy;
    const struct record *record;

    /* An enum's names: a table whose rows each start with a name, and whose last name is NULL. */
    const void *names;
    size_t name_stride;

    /* An open enum takes any name. One that is not in the table becomes the value 0, and is kept
     * in the text at `other_offset`. */
    bool is_open;
    size_t other_offset;
};

struct record {
    size_t size;
    const struct field *fields;
    size_t field_count;

    /* For keys that no row can describe. They run after the rows, and either may be NULL. */
    bool (*write_more)(const void *value, json_t *object);
    bool (*read_more)(const json_t *object, void *value, struct error *error);
};

/* Rows of a table, for the struct that the macro OWNER names. Unless a row ends in _AS, the
 * member's name is the key. */
/* clang-format off */
#define FIELD_AT(name, member, kind) .key = (name), .type = FIELD_##kind, .offset = offsetof(OWNER, member)
#define NAMED_BY(table) .names = (table), .name_stride = sizeof *(table)

#define FIELD(member, kind) {FIELD_AT(#member, member, kind)}
#define FIELD_AS(name, member, kind) {FIELD_AT(name, member, kind)}
#define TEXT_FIELD(member, shown) TEXT_FIELD_AS(#member, member, shown)
#define TEXT_FIELD_AS(name, member, shown) {FIELD_AT(name, member, TEXT), .privacy = PRIVACY_##shown}
#define ENUM_FIELD(member, table) ENUM_FIELD_AS(#member, member, table)
#define ENUM_FIELD_AS(name, member, table) {FIELD_AT(name, member, ENUM), NAMED_BY(table)}
#define OPEN_ENUM_FIELD_AS(name, member, table, other) \
    {FIELD_AT(name, member, ENUM), NAMED_BY(table), .is_open = true, .other_offset = offsetof(OWNER, other)}
#define NESTED_FIELD(member, kind, of) {FIELD_AT(#member, member, kind), .record = &(of)}
#define FLAT_FIELD(member, of) {FIELD_AT(NULL, member, RECORD), .record = &(of)}

#define RECORD_WITH(rows) .size = sizeof(OWNER), .fields = (rows), .field_count = COUNT_OF(rows)
#define RECORD_OF(rows) {RECORD_WITH(rows)}
/* clang-format on */

#define EACH_FIELD(each, record)                                                                   \
    for (const struct field *(each) = (record)->fields;                                            \
         (each) < (record)->fields + (record)->field_count; (each)++)

/* Makes every field absent: NaN, NULL, zero or empty. */
void record_init(const struct record *record, void *value);
void record_free(const struct record *record, void *value);

/* Appends an initialised item to a LIST of this record. */
void *record_add(const struct record *record, void *list, struct error *error);

/* Replaces each text in the value, at any depth, by what `change` makes of it. */
typedef const char *text_changer(void *context, enum field_privacy privacy, const char *text);
void record_change_texts(const struct record *record, void *value, text_changer *change,
                         void *context);

/* Interns each text, so that the value outlives the text scope that it was made in. */
void record_intern(const struct record *record, void *value);

/* The name of an enum's value; NULL for the value after the last. */
const char *field_enum_name(const struct field *field, unsigned value);

/* record_json.c. NULL when memory runs out. */
json_t *record_to_json(const struct record *record, const void *value);

/* Fills an initialised value, and interns its texts. Unknown keys are passed over, so that later
 * versions can add some. */
bool record_from_json(const struct record *record, const json_t *json, void *value,
                      struct error *error);

/* The same for one field. A key that is absent leaves the field as it is. */
bool field_write(const struct field *field, const void *value, json_t *object);
bool field_read(const struct field *field, const json_t *object, void *value, struct error *error);
