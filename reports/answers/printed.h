/* What a command printed on two sides. Whatever differs within one side does not count, nor does a
 * time. Neither do the order of the lines, the spaces in them, or rounding. */
#pragma once

#include "reports/answers/contrast.h"

struct printed_change {
    bool has_text, is_cut, differs;
    bool varies;              /* some number that is not a time differs within a side */
    const char *lines[SIDES]; /* the first that differs; NULL on a side that has no such line */
};

struct printed_change printed_change_of(const recording_list sides[SIDES], double tolerance,
                                        struct error *error);
