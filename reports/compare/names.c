#include "reports/compare/names.h"

#include "base/text.h"

enum { MOST_NAMES = 5 };

void names_add(struct names *names, const char *name)
{
    if (names->count++ < MOST_NAMES)
        names->list = text_join(names->list, ", ", text_or(name, "?"));
}

const char *names_show(struct names names)
{
    return names.count > MOST_NAMES
               ? text_format("%s and %zu more", names.list, names.count - MOST_NAMES)
               : names.list;
}
