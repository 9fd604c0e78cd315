/* A file's cells as numbers, before anything is decided about its columns. */
#pragma once

#include "bench/worker/table/cell.h"
#include "bench/worker/table/file.h"
#include "reports/analysis/findings.h"

#include <stdint.h>

/* Where the table is in the text. */
struct layout {
    char delimiter;
    size_t columns;
    size_t first_line; /* of the header, or else of the data */
    size_t title_rows;
    bool has_header;
};

bool layout_find(const char *text, size_t size, enum header_choice header, struct layout *layout,
                 struct error *error);

/* The first cell of some kind, for a message. */
struct sighting {
    size_t count, line, column;
    const char *text;
};

struct grid_column {
    const char *name; /* absent without a header */
    struct sighting kinds[CELL_KINDS];
    LIST(const char *) words; /* a text cell's number is its place here */
    bool too_many_words;
    struct sighting too_large;
    struct sighting marks[2], sure_marks[2]; /* decimal points and commas */
    uint8_t word_slots[2 * (MAX_BINS + 1)];  /* a hash table of places in `words`, from 1 */
};

struct grid {
    struct layout layout;
    struct grid_column *columns;
    size_t rows, capacity;
    size_t fewest_cells, shortest_line;
    size_t last_line, first_total_line; /* of a row that starts with a word such as "Total" */
    float *values;
};

bool grid_read(const char *text, size_t size, struct grid *grid, struct error *error);
void grid_free(struct grid *grid);

/* Which of a grid's columns are trained on. */
struct selection {
    size_t target;
    LIST(size_t) features;
    const char *remarks;
};

bool grid_select(const struct grid *grid, const struct table_file *file,
                 struct selection *selection, struct error *error);

/* Its name in quotes, or "column 3". */
const char *grid_column_label(const struct grid *grid, size_t column);
