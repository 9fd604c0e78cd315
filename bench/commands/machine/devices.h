/* A device word is a value of --device, such as "gpu". It stands for some of the devices that were
 * found. */
#pragma once

#include "bench/commands/suite/request.h"
#include "reports/result/result.h"

/* Whether the value is one of the fixed words, or has the form of a device's id. */
bool device_word_is_valid(const char *word);

/* Appends the ids that are not in the list yet. NULL is the default: the CPU and the GPUs, or the
 * CPU and every OpenCL device where there is no GPU. */
void devices_for_word(const struct result *result, const char *word, text_list *ids,
                      struct error *error);

/* Adds a fact for each word: what it picks here, and why. */
void devices_explain_words(struct result *result, struct error *error);

/* No word picks such a device, not even its id. */
void devices_note_unusable(struct result *result, struct error *error);
