/* A fault is one way in which a fake driver or engine misbehaves. A test lists the faults that it
 * wants in the environment variable FAULT, as NAME or NAME=NUMBER with commas between. */
#pragma once

#include <stdlib.h>
#include <string.h>

/* Returns the fault's number, 1 if it has none, and 0 if it was not asked for. */
static inline double fault(const char *name)
{
    size_t length = strlen(name);
    for (const char *at = getenv("FAULT"); at; at = strchr(at, ',')) {
        if (*at == ',')
            at++;
        if (strncmp(at, name, length) == 0 && strchr("=,", at[length]))
            return at[length] == '=' ? strtod(at + length + 1, NULL) : 1;
    }
    return 0;
}

/* Keeps a block reachable for ever, as a list that is never emptied would. */
static inline void leak_block(double bytes)
{
    static void **kept;
    void **block = bytes > 0 ? calloc(1, (size_t)bytes) : NULL;
    if (block) {
        *block = kept;
        kept = block;
    }
}
