#include "bench/commands/loading/python_script.h"

#include "base/intern.h"
#include "base/os/clock.h"
#include "base/os/file.h"
#include "base/os/self.h"
#include "bench/supervisor/python_files.h"
#include "reports/analysis/findings.h"

struct python_setup python_setup_of(struct site *site)
{
    return (struct python_setup){.site = site,
                                 .python = work_environment_python(&site->environment),
                                 .variables = &site->environment.variables};
}

const char *python_note_take(const char *path, struct error *error)
{
    struct buffer contents = {0};
    file_contents(path, &contents, error);
    remove(path);
    return text_or(buffer_finish(&contents), "");
}

bool python_note_read(const char *text, const struct record *record, void *note)
{
    json_t *json = json_loads(text, 0, NULL);
    bool ok = json && record_from_json(record, json, note, &(struct error){0});
    json_decref(json);
    return ok;
}

struct running_script python_script_start(const struct python_setup *setup, const char *name,
                                          const char *argument, const char *input,
                                          struct error *error)
{
    struct site *site = setup->site;
    if (!python_files_write(&site->python_folder, setup->variables, error))
        return (struct running_script){0};
    /* With -B, Python reads the bytecode that the user's environment has, and adds none to it. */
    const char *const arguments[] = {setup->python, "-B",
                                     text_format("%s/treeprobe_%s.py", site->python_folder, name),
                                     argument, NULL};
    struct command_call call = {.arguments = arguments,
                                .environment = setup->variables,
                                .input = input,
                                .deadline = clock_seconds() + site->timeout_s};
    struct running_script script = {.site = site};
    script.command = command_start(&call, &script.refusal);
    return script;
}

struct script_ending python_script_finish(struct running_script script, const char *note_name,
                                          const struct record *record, void *note,
                                          struct error *error)
{
    const struct site *site = script.site;
    if (!site)
        return (struct script_ending){0};
    struct command_result result;
    bool has_run = command_finish(script.command, &result, &script.refusal);
    buffer_free(&result.output);
    if (self_is_asked_to_stop())
        error_set(error, ERROR_UNAVAILABLE, "stopped by a signal");
    python_note_read(python_note_take(text_format("%s/%s", site->python_folder, note_name), error),
                     record, note);
    struct status printed = {.outcome = OUTCOME_CRASHED, .log = result.complaint};
    const char *last_words = has_run ? telling_line(&printed) : script.refusal.message;
    return (struct script_ending){.status = result.status,
                                  .timed_out = result.was_cut_short,
                                  .last_words =
                                      text_is_empty(last_words) ? NULL : intern(last_words)};
}
