#include "base/list.h"

#include <stdlib.h>
#include <string.h>

struct any_list list_at(const void *list)
{
    struct any_list any;
    memcpy(&any, list, sizeof any);
    return any;
}

void *list_add(void *list, size_t item_size, struct error *error)
{
    struct any_list any = list_at(list);
    /* The capacity is implied: the next power of two. */
    bool full = (any.count & (any.count - 1)) == 0;
    if (full)
        any.items = realloc(any.items, MAX_OF(2 * any.count, 1) * item_size);
    if (!any.items) {
        error_set(error, ERROR_UNAVAILABLE, "out of memory for a list of %zu items", any.count);
        return NULL;
    }
    void *item = memset(any.items + any.count++ * item_size, 0, item_size);
    memcpy(list, &any, sizeof any);
    return item;
}
