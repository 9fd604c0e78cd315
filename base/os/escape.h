/* Outside text is whatever a driver, a library, a file or a user has written. These functions make
 * it safe to show. Their results belong to the innermost text scope. */
#pragma once

#include <stdbool.h>

/* Broken UTF-8 and control characters become U+FFFD. Line breaks and tabs become spaces, unless
 * `keep_lines` is set. */
const char *text_clean(const char *text, bool keep_lines);

/* One word for a shell, quoted if it needs to be, for advice that people paste. */
const char *text_for_shell(const char *text);
