/* One command's work: the stages below fill a result, which reaches the disk after every step. */
#pragma once

#include "bench/run/progress.h"
#include "bench/run/request.h"
#include "bench/run/supervisor.h"
#include "probes/counters/usage.h"

typedef LIST(struct case_spec) spec_list;

struct suite {
    const struct request *request;
    struct result result;
    const char *path;      /* of the finished result; NULL to save none */
    const char *live_path; /* where it is kept meanwhile */
    struct progress progress;
    double started_at;
    struct usage_meter *usage; /* from the first control on */
    struct usage usage_at_control;
    const char *driver_folder; /* of the drivers that workers get, if some had to be left out */
    text_list devices;         /* the ids that --device stands for */
    spec_list runners;         /* each engine on each of its devices, with no task yet */
};

void suite_open(struct suite *suite, const struct request *request, const char *command,
                const char *path);
bool suite_checkpoint(struct suite *suite, struct error *error);

/* Marks the result complete, and puts it in its place. */
bool suite_finish(struct suite *suite, struct error *error);
void suite_close(struct suite *suite);

/* Runs a job in a worker. `supervision` may be NULL, and need not name the timeout or the tick. */
bool suite_run_job(struct suite *suite, const struct job *job,
                   const struct supervision *supervision, struct report *report,
                   struct error *error);

/* A job on a case, with the user's table and the device's address filled in. */
struct job suite_job(const struct suite *suite, enum job_kind kind, const struct case_spec *spec);

unsigned suite_usable_cpus(const struct suite *suite);

/* Adds one timing of the controls to the result; or does so unless the last one is recent. */
bool suite_time_controls(struct suite *suite, struct error *error);
bool suite_time_controls_if_due(struct suite *suite, struct error *error);

/* The stages, in the order in which they can run. */
typedef bool suite_stage(struct suite *suite, struct error *error);
suite_stage stage_read_table, stage_probe, stage_choose_runners, stage_verify, stage_bench,
    stage_leak, stage_watch;

/* Adds one section of `verify` on one device to the result's checks. */
bool suite_verify_section(struct suite *suite, const char *device, const char *name,
                          struct error *error);
