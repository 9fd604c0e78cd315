/* A doubt is something that reads as numbers, but probably not as the numbers that were meant: a
 * row of totals, or a mark that could part thousands. Each check fails with what to do about it. */
#pragma once

#include "bench/worker/table/select.h"

bool doubts_check_totals(const struct columns *columns, const enum use *uses, struct error *error);

bool doubts_check_decimal_marks(const struct columns *columns, const enum use *uses,
                                enum decimal_choice choice, struct error *error);
