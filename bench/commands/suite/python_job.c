#include "bench/commands/suite/python_job.h"

#include "base/os/command.h"
#include "base/os/self.h"
#include "bench/commands/suite/interpreter.h"
#include "bench/supervisor/python_files.h"

#include <string.h>

static const char *last_line(const char *text)
{
    const char *last = NULL;
    for (const char *rest = text; rest;) {
        const char *line = text_split(&rest, '\n');
        if (*line)
            last = line;
    }
    return last;
}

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

static void add_facts(fact_list *facts, const struct reply *reply, struct error *error)
{
    LIST_EACH (fact, &reply->python_facts)
        if (!fact_text(facts, fact->key))
            fact_add_text(facts, fact->key, fact->text, error);
}

/* A worker that crashes or hangs does not get to say which Python and which packages it had. */
static void recover_facts(fact_list *facts, const struct job *lost, struct phase phase,
                          const struct child_setup *setup, struct tick tick, struct error *error)
{
    struct job job = *lost;
    job.kind = JOB_IMPORTS;
    if (phase.kind == PHASE_RUN_FILE)
        job.spec.call_name = NULL;
    struct job_result done;
    supervise(&job, setup, tick, &done, &(struct error){0});
    add_facts(facts, &done.reply, error);
    job_result_free(&done);
}

bool python_job_run(struct suite *suite, const struct job *job, struct child_setup setup,
                    struct tick tick, struct job_result *result, struct error *error)
{
    struct environment environment = {0};
    environment_copy(&environment, setup.environment, error);
    if (job->kind == JOB_LOOP)
        put_objects_on_heap(suite_python(suite), &environment, error);
    python_files_write(&suite->python_folder, &environment, error);
    setup.environment = &environment;
    setup.python = suite_python(suite);
    setup.python_folder = suite->python_folder;
    bool ok = supervise(job, &setup, tick, result, error) &&
              has_started(setup.python, &result->status, error);
    if (error->kind == ERROR_UNAVAILABLE && suite->request->python && !self_is_asked_to_stop())
        error->kind = ERROR_USAGE; /* no such program has the name that was given */
    fact_list *facts = &suite->result.environment;
    add_facts(facts, &result->reply, error);
    if (ok && job->spec.call_name && status_failed(&result->status) &&
        !fact_text(facts, "python.executable"))
        recover_facts(facts, job, result->status.phase, &setup, tick, error);
    environment_free(&environment);
    return ok;
}
