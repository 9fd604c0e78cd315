/* A user's CSV or TSV file, read into a table to train on and a table to hold out. One worker reads
 * it once, so the file may be a pipe. It may also be compressed with gzip. */
#pragma once

#include "bench/protocol/table_options.h"
#include "kernels/gbt/table.h"
#include "reports/result/result.h"

/* Reads from the descriptor to its end, and closes it. Every fifth row is held out. Fills all of
 * the summary but `file`. Bad input is ERROR_USAGE, with the line where that is known, and a lack
 * of memory is ERROR_UNAVAILABLE. `dataset_free` follows, even after a failure. */
bool table_read(int descriptor, const struct table_options *options, struct dataset *dataset,
                struct data_summary *summary, struct error *error);
