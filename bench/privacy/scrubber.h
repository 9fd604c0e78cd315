/* A scrubber masks what a driver or a library may repeat of the machine that it runs on: folders,
 * names, serial numbers and the values of variables. It only ever sees text that privacy.h has
 * already allowed into a bundle. */
#pragma once

#include "base/text.h"

#define REMOVED "[removed]"

enum { SCRUBBER_PATTERNS = 8 };

struct scrubber {
    text_list names;   /* of this host and user, and of any user whose home a text has shown */
    text_list secrets; /* the longest first */
    const char *homes[2];
    struct regex *patterns[SCRUBBER_PATTERNS];
    bool keeps_paths; /* then only home folders are masked */
    struct error *error;
};

/* `scrubber_close` follows, even after a failure. */
bool scrubber_open(struct scrubber *scrubber, bool keeps_paths, struct error *error);
void scrubber_close(struct scrubber *scrubber);

/* Each of these is masked from now on, wherever it occurs. All take NULL. */
void scrubber_add_name(struct scrubber *scrubber, const char *name);
void scrubber_add_secret(struct scrubber *scrubber, const char *text);
void scrubber_add_variable(struct scrubber *scrubber, const char *name, const char *value);
void scrubber_add_folder_of(struct scrubber *scrubber, const char *path);

/* NULL stays NULL. */
const char *scrub(struct scrubber *scrubber, const char *text);

/* What follows the last slash or backslash, as a result may be from another system. */
const char *name_without_folders(const char *path);

/* Whether a path or a setting shows signs of masking, and so no longer works. */
bool privacy_has_changed(const char *text);

/* Whether masking could have made the one text of the other. */
bool privacy_could_stand_for(const char *scrubbed, const char *text);
