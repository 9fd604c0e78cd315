/* A site is an environment at work. It starts the workers, and holds the result that they fill,
 * with what is known of the machine as it looks from there. */
#pragma once

#include "bench/environment/work_environment.h"
#include "bench/supervisor/resident.h"
#include "bench/target/profiling.h"
#include "bench/target/recorder.h"

/* The model that the reference must give for a task; see model_check.h. */
struct expected_model {
    struct case_spec task;
    const char *hash;             /* NULL if the CPU could not train it */
    const char *first_whole_hash; /* of a long case, where `hash` is that of its first rounds */
    bool is_from_preset;
};

struct site {
    struct work_environment environment;
    struct result *result;
    struct tick tick, save; /* the second writes the result as it stands */

    double timeout_s;
    double job_deadline;       /* the deadline that workers get, or 0 */
    bool settings_have_worked; /* for a baseline, or where a fault was found */
    int table_numbers;         /* a file in memory with the user's table, or NO_DESCRIPTOR */
    const char *python_folder; /* of our Python modules, once they are needed */
    LIST(struct expected_model) expected_models;
    struct recorder recorder; /* of the answers of the user's own work */
    struct profiling profiling;
};

void site_close(struct site *site);

unsigned site_usable_cpus(const struct site *site);

/* A job on a case, with the device's address and the size of the user's table filled in. */
struct job site_job(const struct site *site, enum job_kind kind, const struct case_spec *spec);

/* What a worker gets, unless the caller changes some of it. */
struct child_setup site_setup(const struct site *site);

/* These run a job as `supervise` does, in the user's Python if it needs that. */
bool site_run_job(struct site *site, const struct job *job, struct job_result *result,
                  struct error *error);
bool site_run_job_in(struct site *site, const struct job *job, const struct environment *variables,
                     struct job_result *result, struct error *error);
bool site_run_job_with(struct site *site, const struct job *job, const struct child_setup *setup,
                       struct job_result *result, struct error *error);

/* Starts a worker in Python that takes turns, as `resident_start` does. */
void site_start_resident(struct site *site, struct job job, struct child_setup setup,
                         struct resident *resident, struct error *error);

/* For a caller that starts a worker in Python by itself. The first makes the setup point to
 * `variables`, which the caller frees. The second fails if the interpreter could not work. */
void site_prepare_python(struct site *site, const struct job *job, struct child_setup *setup,
                         struct environment *variables, struct error *error);
bool site_take_python_facts(struct site *site, const struct case_spec *spec,
                            const struct job_result *result, struct error *error);
