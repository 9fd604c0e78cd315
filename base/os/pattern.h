/* Patterns over text: wildcards as a shell has them, and POSIX's extended regular expressions.
 * A pattern is always treeprobe's own. Outside text is only ever what is matched. */
#pragma once

#include "base/error.h"

/* The wildcard may hold *, ? and [SET]. */
bool wildcard_matches(const char *wildcard, const char *text);

struct regex;

/* NULL with the error set. */
struct regex *regex_open(const char *expression, bool ignores_case, struct error *error);
void regex_close(struct regex *regex);

enum { REGEX_GROUPS = 5 };

struct regex_group {
    size_t start, end; /* in the text; both are 0 for a group that took no part */
};

/* Finds the first match at or after `from`. Group 0 is the whole match. */
bool regex_find(const struct regex *regex, const char *text, size_t from,
                struct regex_group groups[REGEX_GROUPS]);
