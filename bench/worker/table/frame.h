/* A frame is a table that the user's Python has loaded from a typed file, such as Parquet
 * (bench/python/treeprobe_table.py). Its numbers come in blocks of rows, and never become text. A
 * column of strings comes as a list of its different texts, and as places in that list. */
#pragma once

#include "bench/worker/table/build.h"
#include "bench/worker/table/input.h"

/* For a Python worker. The descriptor is a file with all of the bytes, in the handover's format.
 * The rest is as for `table_build`, unless the file only wraps another, as a zip archive does. Then
 * that one goes to the handover's descriptor, and the summary has no hash. */
bool frame_read(int descriptor, struct handover handover, const struct table_options *options,
                struct dataset *dataset, struct data_summary *summary, struct error *error);
