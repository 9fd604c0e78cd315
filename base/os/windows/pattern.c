/* Windows has no POSIX patterns, so they come from the library TRE. */
#include "base/os/pattern.h"
#include "base/buffer.h"

#include <stdlib.h>
#include <string.h>
#include <tre/tre.h>

struct regex {
    regex_t compiled;
};

/* A set is written alike in both kinds of pattern. It may hold a class, as in [[:alnum:]]. */
static size_t length_of_set(const char *set)
{
    size_t length = 1;
    for (int depth = 1; depth > 0 && set[length]; length++)
        depth += (set[length] == '[') - (set[length] == ']');
    return length;
}

bool wildcard_matches(const char *wildcard, const char *text)
{
    struct buffer expression = {0};
    buffer_add(&expression, "^");
    for (size_t length = 0; *wildcard; wildcard += length) {
        length = *wildcard == '[' ? length_of_set(wildcard) : 1;
        if (*wildcard == '*' || *wildcard == '?')
            buffer_add(&expression, *wildcard == '*' ? ".*" : ".");
        else
            buffer_format(&expression, "%s%.*s", strchr(".+(){}|^$\\", *wildcard) ? "\\" : "",
                          (int)length, wildcard);
    }
    buffer_add(&expression, "$");
    struct regex *regex =
        expression.bytes ? regex_open(expression.bytes, false, &(struct error){0}) : NULL;
    bool matches = regex && tre_regexec(&regex->compiled, text, 0, NULL, 0) == 0;
    regex_close(regex);
    buffer_free(&expression);
    return matches;
}

struct regex *regex_open(const char *expression, bool ignores_case, struct error *error)
{
    struct regex *regex = allocate(1, sizeof *regex, error);
    int flags = REG_EXTENDED | (ignores_case ? REG_ICASE : 0);
    if (regex && tre_regcomp(&regex->compiled, expression, flags) == 0)
        return regex;
    free(regex);
    error_set(error, ERROR_UNAVAILABLE, "out of memory for a regular expression");
    return NULL;
}

void regex_close(struct regex *regex)
{
    if (regex)
        tre_regfree(&regex->compiled);
    free(regex);
}

bool regex_find(const struct regex *regex, const char *text, size_t from,
                struct regex_group groups[REGEX_GROUPS])
{
    regmatch_t found[REGEX_GROUPS];
    if (tre_regexec(&regex->compiled, text + from, REGEX_GROUPS, found, from ? REG_NOTBOL : 0) != 0)
        return false;
    for (size_t i = 0; i < REGEX_GROUPS; i++) {
        groups[i] = (struct regex_group){0};
        if (found[i].rm_so >= 0)
            groups[i] = (struct regex_group){.start = from + (size_t)found[i].rm_so,
                                             .end = from + (size_t)found[i].rm_eo};
    }
    return true;
}
