/* Wrapping breaks text into lines that fit a terminal. A number stays with the word after it, which
 * is its unit, and a command stays on one line where it can. */
#pragma once

#include <stdbool.h>
#include <stddef.h>
#include <stdio.h>

enum { SCREEN_WIDTH = 80 };

struct wrap {
    const char *prefix; /* starts the first line, as it is */
    size_t indent;      /* of the other lines */
    size_t width;       /* 0 for SCREEN_WIDTH */
    size_t most_lines;  /* 0 for no limit; text that is cut short ends with "..." */
    bool has_commands;  /* to paste, so they stay whole even if they are wider than a line */
};

/* The text, cleaned, with a line break between its lines and none after the last. */
const char *wrap_text(const char *text, struct wrap how);

/* Writes those lines, and a line break after the last. */
void wrap_write(FILE *out, const char *text, struct wrap how);

/* The columns that one line of clean text takes. An East Asian character takes two. */
size_t wrap_columns(const char *text);

size_t wrap_line_count(const char *wrapped);

/* The text, with spaces after it up to so many columns. */
const char *wrap_pad(const char *text, size_t columns);
