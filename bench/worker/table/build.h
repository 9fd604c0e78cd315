/* Turns the rows of a user's file into a table to train on and a table to hold out. Every format
 * comes through here. */
#pragma once

#include "bench/worker/table/layout.h"
#include "bench/worker/table/row.h"
#include "kernels/gbt/table.h"
#include "reports/result/result.h"

/* Every fifth row is held out. Fills all of the summary but `file`. Bad input is ERROR_USAGE, with
 * the line where that is known, and a lack of memory is ERROR_UNAVAILABLE. `dataset_free` follows,
 * even after a failure. */
bool table_build(struct row_source source, const struct layout *layout,
                 const struct table_options *options, struct dataset *dataset,
                 struct data_summary *summary, struct error *error);
