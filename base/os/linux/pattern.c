#include "base/os/pattern.h"

#include <fnmatch.h>
#include <regex.h>
#include <stdlib.h>

struct regex {
    regex_t compiled;
};

bool wildcard_matches(const char *wildcard, const char *text)
{
    return fnmatch(wildcard, text, 0) == 0;
}

struct regex *regex_open(const char *expression, bool ignores_case, struct error *error)
{
    struct regex *regex = allocate(1, sizeof *regex, error);
    int flags = REG_EXTENDED | (ignores_case ? REG_ICASE : 0);
    if (regex && regcomp(&regex->compiled, expression, flags) == 0)
        return regex;
    free(regex);
    error_set(error, ERROR_UNAVAILABLE, "out of memory for a regular expression");
    return NULL;
}

void regex_close(struct regex *regex)
{
    if (regex)
        regfree(&regex->compiled);
    free(regex);
}

bool regex_find(const struct regex *regex, const char *text, size_t from,
                struct regex_group groups[REGEX_GROUPS])
{
    regmatch_t found[REGEX_GROUPS];
    if (regexec(&regex->compiled, text + from, REGEX_GROUPS, found, from ? REG_NOTBOL : 0) != 0)
        return false;
    for (size_t i = 0; i < REGEX_GROUPS; i++) {
        groups[i] = (struct regex_group){0};
        if (found[i].rm_so >= 0)
            groups[i] = (struct regex_group){.start = from + (size_t)found[i].rm_so,
                                             .end = from + (size_t)found[i].rm_eo};
    }
    return true;
}
