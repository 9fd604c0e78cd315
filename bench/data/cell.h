/* What one cell of a table holds. */
#pragma once

#include <stdbool.h>

enum cell_kind {
    CELL_MISSING,
    CELL_NUMBER,
    CELL_DATE,      /* or a time of day */
    CELL_DECORATED, /* a number with a currency, a percent sign or grouped digits */
    CELL_TEXT,
    CELL_KINDS,
};

struct cell {
    enum cell_kind kind;
    double number;
    char decimal_mark;       /* '.' or ',' if the number has one */
    bool could_be_thousands; /* as 1,234 or 1.234 could */
};

struct cell cell_read(const char *text);
