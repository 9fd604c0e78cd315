/* A frame is a table that the user's Python has loaded from Parquet, Feather, NumPy or libsvm
 * (bench/python/treeprobe_table.py). Its numbers come in blocks of rows, and never become text. A
 * column of anything else comes as a list of its different texts, and as places in that list. */
#pragma once

#include "bench/worker/table/build.h"

/* For a Python worker. The descriptor is a file with all of the bytes. The rest is as for
 * `table_build`. */
bool frame_read(int descriptor, enum table_format format, const struct table_options *options,
                struct dataset *dataset, struct data_summary *summary, struct error *error);
