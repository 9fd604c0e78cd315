#include "bench/target/site.h"

#include "base/os/command.h"
#include "base/os/descriptor.h"
#include "base/os/file.h"
#include "base/os/self.h"
#include "bench/supervisor/python_files.h"
#include "reports/analysis/findings.h"

#include <stdlib.h>

/* Until its first phase, none of the user's code and no library has run. */
static bool has_started(const char *interpreter, const struct status *status, struct error *error)
{
    if (status->outcome != OUTCOME_CRASHED || status->phase.kind != PHASE_PROCESS_START)
        return true;
    return FAIL(error, ERROR_USAGE,
                "cannot work in %s: %s. Give a Python of version 3.8 or later with --python",
                interpreter, text_or(last_line(status->log), status->reason));
}

/* Python's own allocator would hide small objects from the heap's counters. A free-threaded Python
 * refuses any other, even for -V, and there bench/worker/leak/python_heap.h does the job. */
static void put_objects_on_heap(const char *interpreter, struct environment *environment,
                                struct error *error)
{
    const char *const arguments[] = {interpreter, "-V", NULL};
    struct buffer version = {0};
    environment_set(environment, "PYTHONMALLOC", "malloc", error);
    if (!command_output(&(struct command_call){.arguments = arguments, .environment = environment},
                        &version, &(struct error){0}))
        environment_set(environment, "PYTHONMALLOC", NULL, error);
    buffer_free(&version);
}

void site_prepare_python(struct site *site, const struct job *job, struct child_setup *setup,
                         struct environment *variables, struct error *error)
{
    setup->python = work_environment_python(&site->environment);
    environment_copy(variables, setup->environment, error);
    if (job->kind == JOB_LOOP)
        put_objects_on_heap(setup->python, variables, error);
    python_files_write(&site->python_folder, variables, error);
    setup->environment = variables;
    setup->python_folder = site->python_folder;
}

void site_start_resident(struct site *site, struct job job, struct child_setup setup,
                         struct resident *resident, struct error *error)
{
    job.sample.takes_turns = true;
    struct environment variables = {0};
    site_prepare_python(site, &job, &setup, &variables, error);
    resident_start(resident, &job, &setup, site->tick, error);
    environment_free(&variables);
}

static void add_facts(fact_list *facts, const struct reply *reply, struct error *error)
{
    LIST_EACH (fact, &reply->python_facts)
        if (!fact_text(facts, fact->key))
            fact_add_text(facts, fact->key, fact->text, error);
}

/* A worker that crashes or hangs does not get to say which Python and which packages it had. */
static void recover_facts(struct site *site, const struct case_spec *spec, struct phase phase,
                          struct error *error)
{
    struct job job = site_job(site, JOB_IMPORTS, spec);
    if (phase.kind == PHASE_RUN_FILE)
        job.spec.call_name = NULL;
    struct child_setup setup = site_setup(site);
    struct environment variables = {0};
    site_prepare_python(site, &job, &setup, &variables, error);
    struct job_result done;
    supervise(&job, &setup, site->tick, &done, &(struct error){0});
    add_facts(&site->result->environment, &done.reply, error);
    job_result_free(&done);
    environment_free(&variables);
}

bool site_take_python_facts(struct site *site, const struct case_spec *spec,
                            const struct job_result *result, struct error *error)
{
    if (error->kind == ERROR_UNAVAILABLE && site->environment.python && !self_is_asked_to_stop())
        error->kind = ERROR_USAGE; /* no such program has the name that was given */
    fact_list *facts = &site->result->environment;
    add_facts(facts, &result->reply, error);
    if (!has_started(work_environment_python(&site->environment), &result->status, error))
        return false;
    if (error->kind == ERROR_NONE && spec->call_name && status_failed(&result->status) &&
        !fact_text(facts, "python.executable"))
        recover_facts(site, spec, result->status.phase, error);
    return true;
}

bool site_run_job_with(struct site *site, const struct job *job, const struct child_setup *setup,
                       struct job_result *result, struct error *error)
{
    if (!job_needs_python(job))
        return supervise(job, setup, site->tick, result, error);
    struct child_setup in_python = *setup;
    struct environment variables = {0};
    site_prepare_python(site, job, &in_python, &variables, error);
    bool ok = supervise(job, &in_python, site->tick, result, error);
    environment_free(&variables);
    return site_take_python_facts(site, &job->spec, result, error) && ok;
}

bool site_run_job_in(struct site *site, const struct job *job, const struct environment *variables,
                     struct job_result *result, struct error *error)
{
    struct child_setup setup = site_setup(site);
    setup.environment = variables;
    return site_run_job_with(site, job, &setup, result, error);
}

bool site_run_job(struct site *site, const struct job *job, struct job_result *result,
                  struct error *error)
{
    return site_run_job_in(site, job, &site->environment.variables, result, error);
}

struct job site_job(const struct site *site, enum job_kind kind, const struct case_spec *spec)
{
    const struct device *device = result_device(site->result, spec->device);
    return (struct job){.kind = kind,
                        .spec = *spec,
                        .on_gpu = result_is_gpu(site->result, spec->device),
                        .shares_host_memory = device && device_shares_host_memory(device),
                        .pci_address = device ? device_pci_address(device) : NULL,
                        .settings_have_worked = site->settings_have_worked,
                        .held_out_rows = site->result->data.held_out_rows};
}

struct child_setup site_setup(const struct site *site)
{
    return (struct child_setup){.environment = &site->environment.variables,
                                .data = site->table_numbers,
                                .input = NO_DESCRIPTOR,
                                .timeout_s = site->timeout_s,
                                .deadline = site->job_deadline};
}

unsigned site_usable_cpus(const struct site *site)
{
    return (unsigned)fmax(fact_number(&site->result->environment, "cpu.usable"), 1);
}

void site_close(struct site *site)
{
    work_environment_close(&site->environment);
    descriptor_close(&site->table_numbers);
    scratch_remove(site->python_folder);
    free(site->expected_models.items);
}
