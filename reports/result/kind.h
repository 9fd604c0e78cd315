/* A result says what kind it is. One command may give several kinds. */
#pragma once

#include <stdbool.h>

enum result_kind {
    RESULT_OTHER, /* of a later version, which `other_kind` names */
    RESULT_RUN,
    RESULT_PROBE,
    RESULT_VERIFY,
    RESULT_BURN_IN,
    RESULT_BENCH,
    RESULT_LEAK,
    RESULT_WATCH,
    RESULT_REPLAY,
    RESULT_CHECK_RUN, /* what one `check` measured, which may be the baseline */
    RESULT_CHECK,     /* that against the baseline */
    RESULT_COMPARISON,
    RESULT_AB,
    RESULT_BISECTION,
    RESULT_SET,
    RESULT_FLEET,
};

struct result_type {
    const char *name, *command;
    bool compares_sides;
};

/* Indexed by the enum, and ending with a row that has no name. */
extern const struct result_type result_types[];

struct result;

/* For a result of release 0.1.0 or 0.2.0, which named only its command. */
enum result_kind kind_of_old_result(const struct result *result);
