/* replay: runs a bundle's fault again. The bundle is a stranger's, so it supplies only numbers, and
 * names that treeprobe knows. */
#include "base/os/file.h"
#include "base/text.h"
#include "bench/cli/command.h"
#include "bench/supervisor/bundle/archive.h"
#include "bench/supervisor/bundle/rerun.h"
#include "bench/supervisor/machine/stages.h"
#include "reports/compare/compare.h"
#include "reports/render/terminal.h"
#include "reports/result/store.h"

struct replay {
    struct request request;
    struct manifest manifest;
    struct result theirs;
    struct rerun rerun;
    const char *scratch;
};

static bool read_bundle(struct replay *replay, struct error *error)
{
    const text_list *files = &replay->request.files;
    if (files->count != 1)
        return FAIL(error, ERROR_USAGE, "replay takes one bundle");
    const char *path = files->items[0];
    const char *result = archive_read_manifest(path, &replay->manifest, error)
                             ? archive_member(path, &replay->manifest, "result.json", error)
                             : NULL;
    if (!result)
        return FAIL(error, ERROR_USAGE, "%s is not a whole bundle: it has no result.json", path);
    if (!replay->request.table_path) {
        replay->request.table = replay->manifest.fault.table;
        replay->request.table_path = archive_member(path, &replay->manifest, BUNDLED_TABLE, error);
    }
    return error->kind == ERROR_NONE && result_load(&replay->theirs, result, error);
}

/* Drivers and libraries write caches. HOME moves last, as the engine may have to be found under it.
 */
static bool open_in_scratch(struct replay *replay, const char *command, struct error *error)
{
    struct environment *environment = &replay->rerun.suite.environment;
    if (rerun_open(&replay->rerun, command, &replay->request, error))
        replay->scratch = scratch_make(environment, error);
    if (!replay->scratch)
        return false;
    environment_set(environment, "TMPDIR", replay->scratch, error);
    environment_set(environment, "PYTHONDONTWRITEBYTECODE", "1", error);
    redirect_kernel_caches(environment, replay->scratch, error);
    bool ok = rerun_prepare(&replay->rerun, &replay->manifest.fault, result_newest(&replay->theirs),
                            error);
    environment_set(environment, "HOME", replay->scratch, error);
    return ok;
}

static bool is_like_hardware(const struct result *theirs, const struct result *ours,
                             const struct fault *fault, const char *device_here)
{
    const struct device *their_device = result_device(theirs, fault->spec.device);
    const struct device *our_device = result_device(ours, device_here);
    bool is_gpu = their_device && their_device->type == DEVICE_GPU;
    return text_equal(fact_text(&theirs->environment, "cpu.model"),
                      fact_text(&ours->environment, "cpu.model")) &&
           (!is_gpu || (our_device && text_equal(their_device->name, our_device->name)));
}

static void conclude(struct replay *replay, struct rerun_outcome seen, struct error *error)
{
    static const struct {
        enum finding_id id;
        const char *opening, *advice;
    } verdicts[] = {
        [FAULT_IS_ABSENT] =
            {FINDING_NOT_REPRODUCED, "Not reproduced",
             "The cause may be among the differences between the two machines; --all lists them."},
        [FAULT_IS_THERE] = {FINDING_REPRODUCED, "Reproduced", NULL},
        [FAULT_IS_UNCLEAR] = {FINDING_CANNOT_REPLAY, "Cannot run here", NULL},
    };
    const struct fault *fault = &replay->manifest.fault;
    const struct result *theirs = result_newest(&replay->theirs);
    struct result *ours = &replay->rerun.suite.result;
    if (fault->kind == FAULT_SLOWDOWN && seen.status.outcome == OUTCOME_OK &&
        !is_like_hardware(theirs, ours, fault, replay->rerun.backend.device)) {
        seen.verdict = FAULT_IS_UNCLEAR;
        seen.text =
            text_format("%s But the hardware is different, so run `treeprobe ab` with the old "
                        "and the new software.",
                        seen.text);
    }
    const char *message =
        text_format("%s. The bundle says: %s. %s Here: %s", verdicts[seen.verdict].opening,
                    fault_title(fault), text_or(fault->actual, ""), seen.text);
    /* The exit code is about the bundle's fault alone. */
    LIST_EACH (other, &ours->findings)
        other->severity = MIN_OF(other->severity, SEVERITY_WARNING);
    finding_add(&ours->findings,
                finding_make(verdicts[seen.verdict].id, message, verdicts[seen.verdict].advice),
                error);
    ours->unanswered = seen.verdict == FAULT_IS_UNCLEAR;
    compare_environments(theirs, ours, ours, error);
    suite_finish(&replay->rerun.suite, error);
}

enum exit_code command_replay(const struct command *command, const struct request *request,
                              struct error *error)
{
    struct replay replay = {.request = *request};
    struct rerun_outcome seen;
    struct result *ours = &replay.rerun.suite.result;
    enum exit_code code = EXIT_NO_FAULT;
    if (read_bundle(&replay, error) && open_in_scratch(&replay, command->name, error) &&
        rerun_fault(&replay.rerun, &replay.manifest.fault, &seen, error)) {
        progress_end(&replay.rerun.suite.progress);
        conclude(&replay, seen, error);
        if (request->json)
            result_write_json(ours, stdout, error);
        else
            terminal_write(ours, request->shows_all, stdout, error);
        code = exit_code_of(ours, request);
    }
    rerun_close(&replay.rerun);
    scratch_remove(replay.scratch);
    result_free(&replay.theirs);
    record_free(&manifest_record, &replay.manifest);
    return code;
}
