/* The commands that measure: each is a list of stages that fill one result. */
#include "base/escape.h"
#include "base/os/file.h"
#include "base/text.h"
#include "bench/cli/command.h"
#include "reports/render/html.h"
#include "reports/render/terminal.h"

#include <time.h>
#include <unistd.h>

static const char *dated_path(void)
{
    char stamp[32];
    time_t now = time(NULL);
    strftime(stamp, sizeof stamp, "%Y%m%d-%H%M%S", localtime_r(&now, &(struct tm){0}));
    const char *path = text_format("treeprobe-%s.json", stamp);
    return access(path, F_OK) == 0 ? text_format("treeprobe-%s-%d.json", stamp, (int)getpid())
                                   : path;
}

static void print_result(const struct command *command, const struct suite *suite,
                         const char *report_path, struct error *error)
{
    const struct request *request = suite->request;
    enum machine_detail detail = request->all_facts ? MACHINE_ALL_FACTS : MACHINE_FACTS;
    if (request->json)
        result_write_json(&suite->result, stdout, error);
    else
        terminal_write(&suite->result, command->bit == FOR_PROBE ? detail : MACHINE_OVERVIEW,
                       stdout, error);
    FILE *notes = request->json ? stderr : stdout;
    if (file_is_regular(suite->path) && !suite->result.partial)
        fprintf(notes, "Result: %s\n", text_clean(suite->path, false));
    if (report_path)
        fprintf(notes, "Report: %s\n", text_clean(report_path, false));
}

static void conclude(const struct command *command, struct suite *suite, struct error *error)
{
    const char *report_path = NULL;
    if (suite_finish(suite, error) && command->bit & (FOR_RUN | FOR_WATCH | FOR_AB) &&
        file_is_regular(suite->path)) {
        report_path = path_with_ending(suite->path, ".html");
        if (!result_save(&suite->result, html_write, report_path, error))
            report_path = NULL;
    }
    print_result(command, suite, report_path, error);
}

/* What was measured is still shown, and said to be partial. */
static void give_up(const struct command *command, struct suite *suite)
{
    struct error later = {0};
    progress_end(&suite->progress);
    bool has_measured = suite->result.leaks.count > 0;
    LIST_EACH (item, &suite->result.cases)
        has_measured |= item->status.outcome != OUTCOME_SKIPPED;
    if (!has_measured && !supervisor_stop_signal())
        return;
    bool saved = suite_checkpoint(suite, &later) && suite->live_path;
    print_result(command, suite, NULL, &later);
    if (saved)
        fprintf(stderr, "The partial result is in %s\n", text_clean(suite->live_path, false));
}

enum exit_code exit_code_of(const struct result *result)
{
    if (finding_count(&result->findings, SEVERITY_FAULT) > 0)
        return EXIT_FAULT;
    return result->unanswered ? EXIT_UNANSWERED : EXIT_NO_FAULT;
}

enum exit_code command_measure(const struct command *command, const struct request *request,
                               struct error *error)
{
    const char *path = request->output || command->bit != FOR_RUN ? request->output : dated_path();
    if (file_is_same(path, request->file.path)) {
        error_set(error, ERROR_USAGE, "-o would write over the table %s", path);
        return EXIT_USAGE;
    }
    struct suite suite;
    suite_open(&suite, request, command->name, path);
    bool ok = true;
    for (suite_stage *const *stage = command->stages; ok && *stage; stage++)
        ok = (*stage)(&suite, error);
    if (ok)
        conclude(command, &suite, error);
    else
        give_up(command, &suite);
    enum exit_code code = exit_code_of(&suite.result);
    suite_close(&suite);
    return code;
}
