/* Synthetic tables that are the same, bit for bit, on every machine. */
#pragma once

#include "kernels/gbt/table.h"
#include "kernels/parallel/pool.h"
#include "reports/result/training.h"

/* Fills an allocated table with rows `first_row` onwards of the endless table that the seed names.
 * Columns are about standard normal. The first ten carry signal, with bends and an interaction. */
void generate_table(struct table *table, size_t first_row, enum objective objective, unsigned seed,
                    struct pool *pool);

/* How many more rows are generated to measure the loss on. */
size_t generate_held_out_rows(size_t training_rows);
