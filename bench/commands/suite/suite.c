#include "bench/commands/suite/suite.h"

#include "base/intern.h"
#include "base/os/clock.h"
#include "base/os/descriptor.h"
#include "base/os/file.h"
#include "base/os/library.h"
#include "base/os/self.h"
#include "bench/commands/suite/python_job.h"

#include <stdlib.h>

bool suite_open(struct suite *suite, const struct request *request, const char *command,
                const char *path, struct error *error)
{
    *suite = (struct suite){.request = request,
                            .saver = saver_for(path),
                            .started_at = clock_seconds(),
                            .table_numbers = NO_DESCRIPTOR};
    result_begin(&suite->result, command);
    suite->result.build_id = intern(library_own_build_id());
    suite->result.machine = intern(text_or(request->machine_name, self_host_name()));
    suite->result.partial = true;
    self_catch_stop_requests();
    return environment_inherit(&suite->environment, error);
}

void suite_close(struct suite *suite)
{
    if (!suite->request)
        return;
    result_free(&suite->result);
    environment_free(&suite->environment);
    descriptor_close(&suite->table_numbers);
    usage_meter_close(suite->usage);
    free(suite->driver_libraries.items);
    free(suite->backends.items);
    free(suite->devices.items);
    scratch_remove(suite->driver_folder);
    scratch_remove(suite->python_folder);
}

static const struct result *stamp(struct suite *suite)
{
    suite->result.duration_s = clock_seconds() - suite->started_at;
    return &suite->result;
}

bool suite_checkpoint(struct suite *suite, struct error *error)
{
    return error->kind == ERROR_NONE && saver_note_change(&suite->saver, stamp(suite), error);
}

bool suite_save_partial(struct suite *suite, struct error *error)
{
    return saver_save_now(&suite->saver, stamp(suite), error);
}

bool suite_finish(struct suite *suite, struct error *error)
{
    suite->result.partial = false;
    return saver_finish(&suite->saver, stamp(suite), error);
}

struct job suite_job(const struct suite *suite, enum job_kind kind, const struct case_spec *spec)
{
    const struct device *device = result_device(&suite->result, spec->device);
    return (struct job){.kind = kind,
                        .spec = *spec,
                        .on_gpu = result_is_gpu(&suite->result, spec->device),
                        .shares_host_memory = device && device_shares_host_memory(device),
                        .pci_address = device ? device_pci_address(device) : NULL,
                        .settings_have_worked = suite->settings_have_worked,
                        .held_out_rows = suite->result.data.held_out_rows};
}

struct child_setup suite_setup(const struct suite *suite)
{
    return (struct child_setup){.environment = &suite->environment,
                                .data = suite->table_numbers,
                                .input = NO_DESCRIPTOR,
                                .timeout_s = suite->request->timeout_s,
                                .deadline = suite->job_deadline};
}

static void tick(void *context)
{
    struct suite *suite = context;
    progress_tick(&suite->progress);
    saver_catch_up(&suite->saver, stamp(suite));
}

bool suite_run_job_with(struct suite *suite, const struct job *job, const struct child_setup *setup,
                        struct job_result *result, struct error *error)
{
    struct tick while_waiting = {.call = tick, .context = suite};
    if (job_needs_python(job))
        return python_job_run(suite, job, *setup, while_waiting, result, error);
    return supervise(job, setup, while_waiting, result, error);
}

bool suite_run_job_in(struct suite *suite, const struct job *job,
                      const struct environment *environment, struct job_result *result,
                      struct error *error)
{
    struct child_setup setup = suite_setup(suite);
    setup.environment = environment;
    return suite_run_job_with(suite, job, &setup, result, error);
}

bool suite_run_job(struct suite *suite, const struct job *job, struct job_result *result,
                   struct error *error)
{
    return suite_run_job_in(suite, job, &suite->environment, result, error);
}

unsigned suite_usable_cpus(const struct suite *suite)
{
    return (unsigned)fmax(fact_number(&suite->result.environment, "cpu.usable"), 1);
}
