/* Importing a library can take ten times as long as a small sample of it. So the workers of several
 * samples start together, and each then stands still until its sample is due. Nothing is timed
 * while one of them starts. */
#pragma once

#include "bench/supervisor/resident.h"
#include "bench/target/site.h"

struct head_start {
    LIST(struct resident) workers; /* that have not been used yet */
};

/* Starts one more worker for a sample in Python, and does not wait for it. */
void head_start_add(struct head_start *self, struct site *site, struct job job,
                    struct error *error);

/* Waits until all are ready, or have ended. */
void head_start_await(struct head_start *self);

/* Runs the next sample, as `site_run_job` would. It gives false if there is none, and the caller
 * must start a worker of its own. Otherwise `job_result_free` follows. */
bool head_start_run(struct head_start *self, struct site *site, const struct case_spec *spec,
                    struct job_result *result, struct error *error);

/* Ends the workers that were not needed. */
void head_start_close(struct head_start *self);
