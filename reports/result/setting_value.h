/* Settings are a library's own parameters, such as LightGBM's num_leaves. A set of them is a JSON
 * object. These functions turn values to and from text. */
#pragma once

#include "base/error.h"

#include <jansson.h>

/* A number, a truth value or a list if the text reads as one, and otherwise a string. */
json_t *value_from_text(const char *text);

/* As a command line has it: 0.1, true, gbdt, or 1,0,-1 for a list. It has no white space. */
const char *value_to_text(const json_t *value);

/* NaN unless it is a number, a truth value, or a string that reads as either. */
double value_to_number(const json_t *value);

/* Whether the value says the same as the text. 1, 1.0 and true are the same. */
bool value_equals(const json_t *value, const char *text);

/* JSON, with an object's keys in their own order. */
const char *value_to_json(const json_t *value);

/* A Python literal. */
const char *value_to_python(const json_t *value);

/* Also reads JSON as Python writes and prints it: with NaN, None, True, single quotes, comments
 * and commas at the end. NULL, with the line in the error. */
json_t *value_read_loosely(const char *text, struct error *error);

/* Both take NULL as no settings. The text has sorted keys, so equal settings give equal texts. */
json_t *settings_from_text(const char *json);
const char *settings_to_text(const json_t *settings);

/* NAME=VALUE words with spaces between. */
const char *settings_to_words(const json_t *settings);

/* Sets each of those words. */
void settings_add_words(json_t *settings, const char *words);
