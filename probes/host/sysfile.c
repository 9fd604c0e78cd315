#include "probes/host/sysfile.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>

double sysfile_parse_number(const char *text)
{
    char *end = NULL;
    double number = text ? strtod(text, &end) : 0;
    return text && end != text ? number : (double)NAN;
}

const char *sysfile_find(const char *text, const char *key)
{
    size_t length = strlen(key);
    for (const char *line = text; *line; line += strcspn(line, "\n"), line += *line != '\0') {
        size_t gap = strncmp(line, key, length) == 0 ? strspn(line + length, ":= \t") : 0;
        if (gap)
            return line + length + gap;
    }
    return NULL;
}

double sysfile_find_number(const char *text, const char *key)
{
    return sysfile_parse_number(sysfile_find(text, key));
}
