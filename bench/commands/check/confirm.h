/* A fault is confirmed by meeting it again. One that never comes back is set right in the result,
 * and reported as a warning. */
#pragma once

#include "bench/commands/suite/suite.h"

/* For each case, known answer and leak check that went wrong since the baseline, and each peak that
 * looks worse. A peak keeps the best of its tries. */
bool confirm_failures(struct suite *suite, const struct result *baseline, text_list *confirmed,
                      struct error *error);

/* A peak that looks worse is measured again, and the best counts. */
bool confirm_peaks(struct suite *suite, const struct result *baseline, struct error *error);
