/* How the NAME=VALUE words of --param and --sweep become backends. */
#pragma once

#include "bench/commands/suite/suite.h"
#include "bench/engines/engine.h"

/* Adds the backend with the words that are for its engine, once for every mix of swept values. It
 * only sets the error on failure. */
void setting_words_apply(const struct request *request, const struct engine *engine,
                         struct case_spec backend, spec_list *variants, struct error *error);

/* A word is NAME=VALUE for every outside engine, or ENGINE:NAME=VALUE for one. Gives NAME=VALUE, or
 * NULL if the word is for another engine. */
const char *setting_word_for(const struct engine *engine, const char *word);
