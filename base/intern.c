#include "base/intern.h"

#include "base/text.h"

#include <jansson.h>

/* Jansson's object serves as the hash table. It never moves a key. */
const char *intern(const char *text)
{
    static json_t *table;
    if (!text)
        return NULL;
    if (!table)
        table = json_object();
    void *entry = json_object_iter_at(table, text);
    if (!entry && json_object_set_new_nocheck(table, text, json_null()) == 0)
        entry = json_object_iter_at(table, text);
    return entry ? json_object_iter_key(entry) : text_note_out_of_memory();
}
