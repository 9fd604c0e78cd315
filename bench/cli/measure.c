/* The commands that measure: each is a list of stages that fill one result. */
#include "base/os/clock.h"
#include "base/os/escape.h"
#include "base/os/file.h"
#include "base/os/self.h"
#include "base/text.h"
#include "bench/cli/command.h"
#include "bench/cli/inputs.h"
#include "reports/render/html.h"
#include "reports/render/own_files.h"
#include "reports/render/terminal.h"

static const char *dated_path(void)
{
    const char *stamp = clock_local_stamp();
    const char *path = text_format("treeprobe-%s.json", stamp);
    if (file_info(path).kind == FILE_MISSING)
        return path;
    return text_format("treeprobe-%s-%d.json", stamp, self_id());
}

static bool saves_a_report(const struct command *command, const struct request *request)
{
    return command->bit & (FOR_RUN | FOR_WATCH | FOR_AB) || request->kind == RESULT_BURN_IN;
}

static const char *page_beside(const struct request *request, const char *result_path)
{
    const char *path = path_beside(result_path, ".html", is_own_page);
    return inputs_find(request, path) ? path_beside(result_path, ".treeprobe.html", is_own_page)
                                      : path;
}

static bool check_output(const struct command *command, const struct request *request,
                         struct error *error)
{
    const char *path = request->output;
    return !path || (output_spares_results(request, true, error) &&
                     output_is_not_a_report(path, "a result in JSON", error) &&
                     (!saves_a_report(command, request) ||
                      file_may_be_replaced(page_beside(request, path), error)));
}

static void print_result(const struct suite *suite, const char *report_path, struct error *error)
{
    const struct request *request = suite->request;
    if (request->json)
        result_write_json(&suite->result, stdout, error);
    else
        terminal_write(&suite->result, request->shows_all, stdout, error);
    FILE *notes = request->json ? stderr : stdout;
    if (file_is_regular(suite->saver.path) && !suite->result.partial)
        fprintf(notes, "Result: %s\n", text_clean(suite->saver.path, false));
    if (report_path)
        fprintf(notes, "Report: %s\n", text_clean(report_path, false));
}

/* Gives the report's path, or NULL. */
static const char *save_report_beside(const struct suite *suite, const char *result_path,
                                      struct error *error)
{
    if (!file_is_regular(result_path))
        return NULL;
    const char *path = page_beside(suite->request, result_path);
    return result_save(&suite->result, html_write, path, error) ? path : NULL;
}

static void conclude(const struct command *command, struct suite *suite, struct error *error)
{
    const char *report_path = NULL;
    if (suite_finish(suite, error) && saves_a_report(command, suite->request))
        report_path = save_report_beside(suite, suite->saver.path, error);
    print_result(suite, report_path, error);
}

/* What was measured is still shown, and said to be partial. */
static void give_up(struct suite *suite)
{
    struct error later = {0};
    progress_end(&suite->progress);
    bool has_measured = suite->result.leaks.count > 0 || suite->result.burn_ins.count > 0;
    LIST_EACH (item, &suite->result.cases)
        has_measured |= item->status.outcome != OUTCOME_SKIPPED;
    if (!has_measured && !self_is_asked_to_stop())
        return;
    bool saved = suite_save_partial(suite, &later) && suite->saver.live_path;
    const char *report_path = NULL;
    if (saved && suite->result.burn_ins.count) /* Ctrl-C is a usual way to end one */
        report_path = save_report_beside(suite, suite->saver.live_path, &later);
    print_result(suite, report_path, &later);
    if (saved)
        fprintf(stderr, "The partial result is in %s\n", text_clean(suite->saver.live_path, false));
}

enum exit_code exit_code_of(const struct result *result, const struct request *request)
{
    if (request->fail_on == FAIL_ON_WARNING &&
        finding_count(&result->findings, SEVERITY_WARNING) > 0)
        return EXIT_FAULT;
    if (finding_count(&result->findings, SEVERITY_FAULT) > 0)
        return EXIT_FAULT;
    return result->unanswered ? EXIT_UNANSWERED : EXIT_NO_FAULT;
}

/* A request to stop was the command's to answer, so it is no error of ours. `git bisect run` gives
 * up on most exit codes, so it gets our own. */
static enum exit_code exit_code_of_suite(const struct suite *suite, struct error *error)
{
    enum exit_code own = exit_code_of(&suite->result, suite->request);
    if (!suite->has_command_ending || suite->request->is_for_git_bisect)
        return own;
    if (self_is_asked_to_stop()) {
        *error = (struct error){0};
        own = EXIT_NO_FAULT;
    }
    int code = self_adopt_ending(&suite->command_ending);
    return code ? (enum exit_code)code : own;
}

enum exit_code command_measure(const struct command *command, const struct request *request,
                               struct error *error)
{
    bool always_saves = command->bit == FOR_RUN || request->kind == RESULT_BURN_IN;
    const char *path = request->output || !always_saves ? request->output : dated_path();
    if (!check_output(command, request, error))
        return EXIT_USAGE;
    struct suite suite;
    bool ok = suite_open(&suite, request, request->kind, path, error);
    for (suite_stage *const *stage = command->stages; ok && *stage; stage++)
        ok = (*stage)(&suite, error);
    if (ok)
        conclude(command, &suite, error);
    else
        give_up(&suite);
    enum exit_code code = exit_code_of_suite(&suite, error);
    suite_close(&suite);
    return code;
}
