/* A list is a growable array that knows the type of its items. The few macros that every file wants
 * are here too. */
#pragma once

#include "base/error.h"

#define COUNT_OF(array) (sizeof(array) / sizeof((array)[0]))
#define MIN_OF(a, b) ((a) < (b) ? (a) : (b))
#define MAX_OF(a, b) ((a) > (b) ? (a) : (b))
#define CEIL_DIV(a, b) (((a) + (b)-1) / (b))
#define ROUND_UP(a, b) (CEIL_DIV(a, b) * (b))

/* All zeros is an empty list. Adding an item may move the others. */
#define LIST(type)                                                                                 \
    struct {                                                                                       \
        __typeof__(type) *items;                                                                   \
        size_t count;                                                                              \
    }

/* Appends a zeroed item and gives its address, or NULL with the error set. */
#define LIST_ADD(list, error)                                                                      \
    ((__typeof__((list)->items))list_add((list), sizeof *(list)->items, (error)))

#define LIST_EACH(item, list)                                                                      \
    for (__typeof__(*(list)->items) *(item) = (list)->items;                                       \
         (item) && (item) < (list)->items + (list)->count; (item)++)

/* The layout that every LIST shares. The types differ, so `list_at` copies it out. */
struct any_list {
    char *items;
    size_t count;
};

struct any_list list_at(const void *list);

void *list_add(void *list, size_t item_size, struct error *error);
