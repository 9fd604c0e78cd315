/* Synthetic tables that are the same, bit for bit, on every machine. */
#pragma once

#include "kernels/gbt/table.h"
#include "kernels/parallel/pool.h"
#include "reports/result/spec.h"

/* Fills an allocated table with rows `first_row` onwards of the endless table that the spec's seed,
 * objective, classes and shares name. Columns are about standard normal. The first ten carry
 * signal, with bends and an interaction; each further class starts one column later. */
void generate_table(struct table *table, size_t first_row, const struct case_spec *spec,
                    struct pool *pool);

/* How many more rows are generated to measure the loss on. */
size_t generate_held_out_rows(size_t training_rows);
