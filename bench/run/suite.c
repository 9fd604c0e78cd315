#include "bench/run/suite.h"

#include "base/os/clock.h"
#include "base/os/file.h"
#include "base/os/library.h"
#include "base/text.h"
#include "reports/result/store.h"

#include <math.h>
#include <stdlib.h>
#include <sys/stat.h>
#include <unistd.h>

enum { MAX_SETTINGS = 16 };

/* An earlier file stays until the new result is complete. A pipe or a device is written once. */
static const char *choose_live_path(const char *path)
{
    struct stat status;
    if (!path || stat(path, &status) != 0 || S_ISDIR(status.st_mode))
        return path;
    if (!S_ISREG(status.st_mode))
        return NULL;
    return status.st_size > 0 ? path_with_ending(path, ".partial.json") : path;
}

void suite_open(struct suite *suite, const struct request *request, const char *command,
                const char *path)
{
    *suite = (struct suite){.request = request,
                            .path = path,
                            .live_path = choose_live_path(path),
                            .started_at = clock_seconds()};
    struct result *result = &suite->result;
    result_begin(result, command);
    result->build_id = library_own_build_id();
    result->partial = true;
    supervisor_catch_signals();
}

bool suite_checkpoint(struct suite *suite, struct error *error)
{
    suite->result.duration_s = clock_seconds() - suite->started_at;
    return error->kind == ERROR_NONE &&
           (!suite->live_path ||
            result_save(&suite->result, result_write_json, suite->live_path, error));
}

bool suite_finish(struct suite *suite, struct error *error)
{
    suite->result.partial = false;
    suite->result.duration_s = clock_seconds() - suite->started_at;
    if (suite->path && !result_save(&suite->result, result_write_json, suite->path, error))
        return false;
    if (suite->live_path && !text_equal(suite->live_path, suite->path))
        unlink(suite->live_path);
    return true;
}

void suite_close(struct suite *suite)
{
    result_free(&suite->result);
    usage_meter_close(suite->usage);
    free(suite->runners.items);
    free(suite->devices.items);
    scratch_remove(suite->driver_folder);
}

bool suite_run_job(struct suite *suite, const struct job *job,
                   const struct supervision *supervision, struct report *report,
                   struct error *error)
{
    struct supervision full = supervision ? *supervision : (struct supervision){0};
    full.timeout_s = full.timeout_s > 0 ? full.timeout_s : suite->request->timeout_s;
    const char *environment[MAX_SETTINGS + 3] = {0};
    size_t count = 0;
    for (; full.environment && full.environment[count] && count < MAX_SETTINGS; count++)
        environment[count] = full.environment[count];
    if (suite->driver_folder) {
        environment[count++] = text_format("OCL_ICD_VENDORS=%s/", suite->driver_folder);
        environment[count] = "OCL_ICD_FILENAMES";
    }
    full.environment = environment;
    full.tick = progress_tick;
    full.context = &suite->progress;
    return supervise(job, &full, report, error);
}

struct job suite_job(const struct suite *suite, enum job_kind kind, const struct case_spec *spec)
{
    struct job job = {
        .kind = kind, .spec = *spec, .on_gpu = result_is_gpu(&suite->result, spec->device)};
    if (spec->data_hash)
        job.file = suite->request->file;
    const struct device *device = result_device(&suite->result, spec->device);
    if (device)
        job.pci_address = device_pci_address(device);
    return job;
}

unsigned suite_usable_cpus(const struct suite *suite)
{
    return (unsigned)fmax(fact_number(&suite->result.environment, "cpu.usable"), 1);
}

/* Read once here, so that a bad file is refused before anything runs. Each worker reads it again.
 */
bool stage_read_table(struct suite *suite, struct error *error)
{
    struct dataset dataset = {0};
    const struct table_file *file = &suite->request->file;
    bool ok = !file->path || table_file_read(file, &dataset, &suite->result.data, error);
    dataset_free(&dataset);
    return ok;
}
