/* A suite is one command's work. Its stages fill a result, one job at a time, and that result
 * reaches the disk as it grows. */
#pragma once

#include "bench/commands/suite/progress.h"
#include "bench/commands/suite/request.h"
#include "bench/commands/suite/saver.h"
#include "bench/supervisor/supervise.h"
#include "probes/counters/usage.h"

typedef LIST(struct case_spec) spec_list;

struct suite {
    const struct request *request;
    struct result result;
    struct saver saver;
    struct progress progress;
    double started_at;
    double job_deadline; /* the deadline that workers get, or 0 */

    bool settings_have_worked; /* for a baseline, or where a fault was found */

    /* What workers and helper programs get. It starts as a copy of our own. */
    struct environment environment;

    int table_numbers; /* a file in memory with the user's table, or NO_DESCRIPTOR */

    const char *python_folder; /* of our Python modules, once they are needed */

    /* From probing the machine. */
    bool
        workers_have_valgrind; /* as when treeprobe itself runs under it, and children are traced */
    const char *driver_folder; /* of the drivers that workers get, if some had to be left out */
    text_list driver_libraries; /* the paths of all that the OpenCL loader brings in */
    text_list devices;          /* the ids that --device stands for */
    spec_list backends;         /* each engine on each of its devices, with no task yet */

    struct usage_meter *usage; /* from the first control on */
    struct usage usage_at_control;

    bool has_command_ending; /* `watch` ends as its command did */
    struct process_status command_ending;
};

/* `path` is that of the finished result, or NULL to save none. `suite_close` follows, even after a
 * failure. */
bool suite_open(struct suite *suite, const struct request *request, const char *command,
                const char *path, struct error *error);
void suite_close(struct suite *suite);

/* Says that the result has grown. It is saved now or soon. Fails if the error is set already. */
bool suite_checkpoint(struct suite *suite, struct error *error);

/* Saves the result as it stands, still marked as partial. */
bool suite_save_partial(struct suite *suite, struct error *error);

/* Marks the result complete, and puts it in its place. */
bool suite_finish(struct suite *suite, struct error *error);

/* A job on a case, with the device's address and the size of the user's table filled in. */
struct job suite_job(const struct suite *suite, enum job_kind kind, const struct case_spec *spec);

/* What a worker gets, unless the caller changes some of it. */
struct child_setup suite_setup(const struct suite *suite);

/* These run a job as `supervise` does. */
bool suite_run_job(struct suite *suite, const struct job *job, struct job_result *result,
                   struct error *error);
bool suite_run_job_in(struct suite *suite, const struct job *job,
                      const struct environment *environment, struct job_result *result,
                      struct error *error);
bool suite_run_job_with(struct suite *suite, const struct job *job, const struct child_setup *setup,
                        struct job_result *result, struct error *error);

unsigned suite_usable_cpus(const struct suite *suite);

/* A command is a list of stages. */
typedef bool suite_stage(struct suite *suite, struct error *error);
