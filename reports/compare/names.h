/* A list of results for a message, cut short if it is long. */
#pragma once

#include <stddef.h>

struct names {
    const char *list;
    size_t count;
};

void names_add(struct names *names, const char *name);
const char *names_show(struct names names);
