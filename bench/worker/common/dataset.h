/* The tables that a job trains on. They are generated from the case's seed, or else they are the
 * user's own. One worker has read those, and has left their numbers in the supervisor's data file.
 */
#pragma once

#include "bench/protocol/job.h"
#include "kernels/gbt/table.h"

/* `dataset_free` follows, even after a failure. */
bool dataset_for_job(const struct job *job, struct dataset *dataset, struct error *error);

/* Writes the numbers into the data file. */
bool dataset_share(const struct dataset *dataset, struct error *error);
