/* A baseline keeps the flags that decide its cases, so that later checks run the same ones. Other
 * flags, such as --json and --duration, hold for one call only. */
#pragma once

#include "base/text.h"

struct sorted_flags {
    text_list kept; /* each is one word, FLAG or FLAG=VALUE, with its paths made absolute */
    text_list this_call;
};

/* The arguments must have passed `options_parse`. The caller frees both lists. */
struct sorted_flags flags_sort(const char *const *arguments, struct error *error);

/* In any order. */
bool flags_are_same(const text_list *a, const text_list *b);

/* As a person would type them. */
const char *flags_show(const text_list *flags);

/* Whether a later one of the flags sets the same thing. A baseline of 0.2.0 can hold both, and was
 * measured with the later one. */
bool flag_is_replaced(const text_list *flags, const char *const *flag);
