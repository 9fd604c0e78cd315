/* Takes what could name a person or a machine out of text. */
#pragma once

#include "bench/run/request.h"
#include "reports/result/record.h"

#include <regex.h>

enum { PRIVACY_PATTERNS = 7 };

struct privacy {
    text_list names;   /* of this host and user, and of any user whose home a text has shown */
    text_list secrets; /* the values of variables outside the allow-list */
    const char *homes[2];
    regex_t patterns[PRIVACY_PATTERNS];
    size_t compiled;
    struct error *error;
};

/* `privacy_close` follows, even after a failure. */
bool privacy_open(struct privacy *privacy, struct error *error);
void privacy_close(struct privacy *privacy);

/* For paths and what others have printed. */
const char *privacy_scrub(struct privacy *privacy, const char *text);

/* Whether a path or a setting shows signs of that, and so no longer works. */
bool privacy_has_changed(const char *text);

/* Every text in the record. Words that a result's structure rests on, such as a device's id, stay
 * even if the host or the user has the same name. */
void privacy_scrub_record(struct privacy *privacy, const struct record *record, void *value);

/* That, and its names, a watched command's arguments, and unless `keeps_table` all that was read
 * from the user's table. */
void privacy_scrub_result(struct privacy *privacy, struct result *result, bool keeps_table);
