/* Reads a user's CSV or TSV file. One worker reads it once, so the file may be a pipe. It may also
 * be compressed with gzip. */
#pragma once

#include "bench/worker/table/build.h"
#include "bench/worker/table/input.h"

/* Reads from the descriptor to its end, and closes it. The rest is as for `table_build`, unless the
 * file has another format: then only the handover is filled. */
bool table_read(int descriptor, const struct table_options *options, struct handover *handover,
                struct dataset *dataset, struct data_summary *summary, struct error *error);
