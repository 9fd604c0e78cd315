/* A sample misses the values that only a few rows have, such as a flag that is set in 25 rows of a
 * million. A column with few different values has bins to spare, so all its rows are searched. */
#pragma once

#include "kernels/gbt/edges.h"

/* Some of a column's different values as order keys, in rising order. */
struct gbt_values {
    size_t column;
    size_t count;
    unsigned keys[GBT_BIN_SLOTS];
};

/* Adds the table's values that each list lacks, until it has `most`. If they do not all fit, those
 * with the lowest hash are taken, which depends on neither the threads nor the order of the rows.
 */
bool gbt_add_rare_values(const struct table *table, struct gbt_values *lists, size_t list_count,
                         unsigned most, struct pool *pool, struct error *error);
