/* The standing is the comparison of a check, as far as it has been measured, with its baseline. It
 * borrows both results, so it must be closed before either of them changes. */
#pragma once

#include "bench/commands/suite/suite.h"

/* `standing_close` follows, even after a failure. */
bool standing_open(struct result *standing, const struct suite *suite,
                   const struct result *baseline, struct error *error);
void standing_close(struct result *standing);

typedef LIST(struct comparison) comparison_list;

/* The standing's rows alone, which borrow only texts. For `free`. */
comparison_list standing_rows(const struct suite *suite, const struct result *baseline,
                              struct error *error);
