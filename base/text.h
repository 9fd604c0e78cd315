/* Strings in a result are immutable and live as long as the process, so records can be copied by
 * assignment and nobody owns them. Equal strings are stored once. Not for use from two threads. */
#pragma once

#include "base/error.h"

#include <stdarg.h>

const char *text_keep(const char *text);
const char *text_keep_part(const char *text, size_t length);
PRINTF_LIKE(1) const char *text_format(const char *format, ...);
__attribute__((format(printf, 1, 0))) const char *text_vformat(const char *format,
                                                               va_list arguments);

/* Whether any of those ran out of memory, and so gave a stand-in. The command then fails. */
bool text_ran_out_of_memory(void);

/* Outside text made harmless: broken UTF-8 and control characters become U+FFFD, and line breaks
 * and tabs become spaces unless `keep_lines`. */
const char *text_clean(const char *text, bool keep_lines);

/* One word for a shell, quoted if it needs to be, for advice that people paste. */
const char *text_for_shell(const char *text);

/* `list`, then `separator` if `list` is not empty, then `item`. */
const char *text_join(const char *list, const char *separator, const char *item);

/* These take NULL, an absent string, as "". */
bool text_is_empty(const char *text);
bool text_equal(const char *a, const char *b);
bool text_starts_with(const char *text, const char *prefix);
bool text_has(const char *text, const char *part);
const char *text_or(const char *text, const char *otherwise);
