/* The words of a text column are its different values. They are numbered as
 * they first appear, so the model does not depend on how they are spelled. */
#pragma once

#include "base/list.h"
#include "reports/result/workload.h"

#include <stdint.h>

/* All zeros is an empty set. */
struct words {
    LIST(char *) list;
    bool keeps_case;                   /* otherwise "North" and "north" are one word */
    bool too_many;                     /* there are more than MAX_BINS, and the list has stopped */
    uint8_t slots[2 * (MAX_BINS + 1)]; /* a hash table of places in the list, from 1 */
};

/* Only sets the error on failure. */
void words_add(struct words *words, const char *word, struct error *error);

/* The word's place in the list, or NaN if it is not there. */
double words_number(const struct words *words, const char *word);

void words_free(struct words *words);
