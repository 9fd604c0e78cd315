/* Privacy takes what could name a person or a machine out of the text of a bundle. Each field's row
 * says how that field is treated. */
#pragma once

#include "bench/commands/suite/request.h"
#include "reports/result/record.h"
#include "reports/result/result.h"

/* The name that the user's file has in a bundle. */
#define BUNDLED_CODE "user_code.py"

enum { PRIVACY_PATTERNS = 7 };

struct privacy {
    text_list names;   /* of this host and user, and of any user whose home a text has shown */
    text_list secrets; /* the values of variables outside the allow-list */
    const char *homes[2];
    struct regex *patterns[PRIVACY_PATTERNS];
    bool keeps_table, keeps_code; /* the user has asked for them to be included */
    const char *hidden_call;      /* the FILE.py:FUNCTION whose code is left out, or NULL */
    struct error *error;
};

/* `privacy_close` follows, even after a failure. */
bool privacy_open(struct privacy *privacy, const struct request *request, struct error *error);
void privacy_close(struct privacy *privacy);

/* For paths and what others have printed. NULL stays NULL. */
const char *privacy_scrub(struct privacy *privacy, const char *text);

/* Whether a path or a setting shows signs of that, and so no longer works. */
bool privacy_has_changed(const char *text);

/* Whether scrubbing could have made the one text of the other. */
bool privacy_could_stand_for(const char *scrubbed, const char *text);

/* Every text in the record, as its field's row says. */
void privacy_scrub_record(struct privacy *privacy, const struct record *record, void *value);

/* That, the names that its inputs have from their files, and where the user's code lies. */
void privacy_scrub_result(struct privacy *privacy, struct result *result);
