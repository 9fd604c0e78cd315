/* The answer of a comparison, in words, for `compare`, `check` and `ab`. Every format opens with
 * it. */
#pragma once

#include "base/text.h"
#include "reports/result/result.h"

/* One sentence, or two. */
const char *comparison_headline(const struct result *summary, enum severity *severity);

/* Adds a few whole sentences: what the answer rests on, and what it could have missed. The findings
 * are not among them. */
void comparison_grounds(const struct result *summary, text_list *sentences, struct error *error);
