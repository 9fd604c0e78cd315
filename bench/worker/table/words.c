#include "bench/worker/table/words.h"

#include "base/text.h"

#include <ctype.h>
#include <math.h>
#include <stdint.h>
#include <stdlib.h>
#include <string.h>

/* The slot that holds the word, or else the empty one where it belongs. */
static size_t find_slot(const struct words *words, const char *word)
{
    bool (*equal)(const char *, const char *) =
        words->keeps_case ? text_equal : text_equal_any_case;
    size_t hash = 0;
    for (const char *at = word; *at; at++)
        hash = 33 * hash + (size_t)tolower((unsigned char)*at);
    for (;; hash++) {
        size_t slot = hash % COUNT_OF(words->slots);
        size_t place = words->slots[slot];
        if (place == 0 || equal(words->list.items[place - 1], word))
            return slot;
    }
}

void words_add(struct words *words, const char *word, struct error *error)
{
    size_t slot = find_slot(words, word);
    if (words->slots[slot])
        return;
    if (words->list.count == MAX_BINS) {
        words->too_many = true;
        return;
    }
    size_t size = strlen(word) + 1;
    char *copy = allocate(size, 1, error);
    char **added = copy ? LIST_ADD(&words->list, error) : NULL;
    if (!added) {
        free(copy);
        return;
    }
    *added = memcpy(copy, word, size);
    words->slots[slot] = (uint8_t)words->list.count;
}

double words_number(const struct words *words, const char *word)
{
    size_t place = words->slots[find_slot(words, word)];
    return place > 0 ? (double)(place - 1) : (double)NAN;
}

void words_free(struct words *words)
{
    for (size_t i = 0; i < words->list.count; i++)
        free(words->list.items[i]);
    free(words->list.items);
}
