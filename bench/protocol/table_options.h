/* How the user has asked for their table to be read. A job takes these options to the worker that
 * reads it, and a bundle keeps them. */
#pragma once

#include "reports/result/record.h"

/* The first of each means that the reader works it out. */
enum header_choice { HEADER_AUTO, HEADER_YES, HEADER_NO };
enum decimal_choice { DECIMAL_AUTO, DECIMAL_POINT, DECIMAL_COMMA };
enum objective_choice { CHOOSE_OBJECTIVE, CHOOSE_REGRESSION, CHOOSE_BINARY, CHOOSE_MULTICLASS };

/* All but the first are read by the user's Python. */
enum table_format {
    FORMAT_DELIMITED,
    FORMAT_PARQUET,
    FORMAT_FEATHER,
    FORMAT_NPY,
    FORMAT_NPZ,
    FORMAT_LIBSVM,
    FORMAT_ARROW_STREAM,
    FORMAT_ORC,
    FORMAT_JSON,   /* an object for each row, on lines or in an array */
    FORMAT_FOLDER, /* the bytes are its path */

    /* These hold another file. */
    FORMAT_ZIP, /* which may be a workbook */
    FORMAT_TAR,
    FORMAT_BZIP2,
    FORMAT_XZ,
    FORMAT_ZSTD,
    FORMAT_LZ4,
};

/* Indexed by the enum, and ending with NULL. */
extern const char *const table_format_names[];

struct table_options {
    const char *target; /* a name, or a number from 1; absent for the last column */
    const char *ignore; /* the same, with commas between */
    unsigned delimiter; /* an ASCII character; 0 to work it out */
    enum header_choice header;
    enum decimal_choice decimal;
    enum objective_choice objective;
};

/* All but the objective, which a case holds itself. */
extern const struct record table_options_record;

/* Whether a character can part cells. A quote and a line break cannot. */
bool table_delimiter_is_valid(unsigned character);

/* For options that come from a file, which may hold anything. */
bool table_options_are_sound(const struct table_options *options);
