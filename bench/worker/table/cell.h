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
    double number;           /* exact only once it is rounded to a float */
    char decimal_mark;       /* '.' or ',' if the number has one */
    bool could_be_thousands; /* as 1,234 or 1.234 could */
};

void cell_read(const char *text, struct cell *cell);
enum cell_kind cell_kind_of(const char *text);

/* In any case. */
bool cell_is_word(const char *text, const char *word);
