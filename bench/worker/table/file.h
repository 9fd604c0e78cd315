/* A user's CSV or TSV file, as a table to train on and one to hold out. */
#pragma once

#include "bench/protocol/table_options.h"
#include "kernels/gbt/table.h"
#include "reports/result/record.h"
#include "reports/result/result.h"

struct table_file {
    const char *path;
    const char *target; /* a name, or a number from 1; absent for the last column */
    const char *ignore; /* the same, with commas between */
    enum header_choice header;
    enum decimal_choice decimal;
    enum objective_choice objective;
};

/* How to read the table, in jobs and bundles. The path is not in it. */
extern const struct record table_flags_record;

/* Every fifth row is held out. A failure's message names the file, and the line where it can. */
bool table_file_read(const struct table_file *file, struct dataset *dataset,
                     struct data_summary *summary, struct error *error);
