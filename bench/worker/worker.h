/* The worker's side. Each job fills a part of a result, which is sent back as the reply. */
#pragma once

#include "bench/worker/protocol.h"

/* `treeprobe worker PARENT_PID [TABLE_FILE]` */
int worker_main(int argument_count, char **arguments);

/* Says what comes next, so that a crash or a hang can be named. `phase` must be plain ASCII.
 * Saying the same phase again shows progress, is sent at most ten times a second, and allocates
 * nothing. */
void worker_announce(const char *phase);

typedef bool job_runner(const struct job *job, struct result *reply, struct error *error);
job_runner run_probe_job, run_train_job, run_profile_job, run_leak_job, run_verify_job,
    run_audit_job, run_bfgs_job, run_plugin_job, run_meter_job, run_control_job;
