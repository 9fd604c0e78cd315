/* A command line often holds a token or a password, and people share results. So a result has only
 * the words that are known to be harmless, and a hash that tells commands apart. */
#pragma once

#include "reports/result/spec.h"

#define MASKED_WORD "***"

/* Sets the spec's `command_line` and `command_hash` from words that end with NULL. */
void command_line_record(struct case_spec *spec, const char *const *words);

/* Of a whole line, as results without a `command_hash` have it. */
const char *command_line_hash(const char *line);
