/* A cell is the text between two delimiters. Its kind is told from that text alone. */
#pragma once

#include <stdbool.h>
#include <stddef.h>

enum cell_kind {
    CELL_MISSING,
    CELL_NUMBER,
    CELL_DATE,      /* or a time of day */
    CELL_DECORATED, /* a number with a unit, a currency, a percent sign or grouped digits */
    CELL_TEXT,
    CELL_KINDS,
};

struct cell {
    enum cell_kind kind;
    double number;           /* NaN for the other kinds */
    char decimal_mark;       /* '.' or ',' if the number has one */
    bool could_be_thousands; /* as 1,234 or 1.234 could */
    bool could_be_class;     /* as the missing values "None" and "-" could */
    bool says_none;          /* "None" or "nil", the likeliest of those */
};

struct cell cell_read(const char *text);

/* Copies the text without the spaces around it, adds a NUL, and gives the new length. */
size_t cell_copy_trimmed(char *cell, const char *text, size_t length);

/* Whether the text is one of the words, in any case. The last of the words is NULL. */
bool cell_is_one_of(const char *text, const char *const *words);

/* The start of the text in quotes, safe to show in a message. */
const char *cell_quoted(const char *text);
