/* A column is what one pass over all the rows has learned about one place in them: which kinds of
 * cell stand there, and the range of its numbers. No values are kept, and nothing is decided. */
#pragma once

#include "bench/worker/table/layout.h"
#include "bench/worker/table/row.h"
#include "bench/worker/table/words.h"

/* How many cells of some sort there are, and the first of them, for a message. */
struct tally {
    size_t count, line, column;
    const char *text;
};

enum decimal_mark { MARK_POINT, MARK_COMMA, MARKS };

struct column {
    const char *name; /* absent without a header */
    struct tally kinds[CELL_KINDS];
    struct tally missing_or_class; /* those of the missing cells that could be a class */
    struct tally none;             /* those that say "None" or "nil" */
    struct tally too_large;        /* infinities, and numbers that are infinite as 32-bit floats */
    struct tally marks[MARKS], sure_marks[MARKS]; /* a sure one cannot part thousands */
    struct words words; /* where there are several kinds of cell, those of every kind */
    size_t text_values; /* how many different words there are among the cells of text */
    bool has_fractions;
    double lowest, highest, sum;
    double rounding; /* the most that a float differs from the number it stands for */
    double values[MAX_CLASSES + 1]; /* its different numbers in rising order, until this is full */
    size_t value_count;
    size_t nonzero_numbers;
    size_t largest_line; /* of the number that is furthest from zero */
};

struct columns {
    struct layout layout;
    struct column *items;
    size_t rows;
    size_t fewest_cells, shortest_line;
    size_t last_number_line;
    struct tally total_words;  /* rows with numbers that start with a word such as "Total" */
    bool has_data_after_total; /* another row with numbers follows the first of those */
};

/* The layout is set beforehand. `columns_free` follows, even after a failure. */
bool columns_read(struct row_source source, struct columns *columns, struct error *error);
void columns_free(struct columns *columns);

/* How many of its cells are not missing. */
size_t column_filled_cells(const struct column *column);

/* The place of a number among its different ones, or where it would go. */
size_t column_place_of(const struct column *column, double number);

/* Whether floats move its numbers by more than a thousandth of their range. */
bool column_suffers_rounding(const struct column *column);

/* The number that a cell stands for; NaN if it is missing. XGBoost refuses an infinity, so that
 * becomes a number beyond all the others, which a tree splits off in the same way. */
double column_value(const struct column *column, const struct text_row *row, size_t at);

/* "line 3", or "row 3" in a file that has no lines. */
const char *columns_name_line(const struct columns *columns, size_t line);

/* Its name in quotes, or "column 3". */
const char *columns_label(const struct columns *columns, size_t column);

/* Fails with the line, the column and the text of the tally's first cell, and then the problem. */
bool columns_refuse(const struct columns *columns, const struct tally *cell, const char *problem,
                    struct error *error);
