/* report and compare: both work from saved results alone, on any machine. */
#include "base/os/escape.h"
#include "base/os/file.h"
#include "base/text.h"
#include "bench/cli/command.h"
#include "bench/supervisor/plan/capacity.h"
#include "reports/compare/compare.h"
#include "reports/compare/result_set.h"
#include "reports/render/formats.h"
#include "reports/render/terminal.h"

static bool deliver(const struct result *result, result_writer *write, const char *path,
                    FILE *notes, struct error *error)
{
    if (!path)
        return result_write(result, write, stdout, error);
    bool ok = result_save(result, write, path, error);
    if (ok && file_is_regular(path))
        fprintf(notes, "%s: %s\n", write == result_write_json ? "Result" : "Report",
                text_clean(path, false));
    return ok;
}

static const struct format *format_asked_for(const struct request *request)
{
    return request->format ? format_named(request->format) : format_for_path(request->output);
}

/* When the report goes to a file, the terminal gets the answer, or else the JSON. */
static void deliver_report(const struct result *result, const struct format *format,
                           const struct request *request, struct error *error)
{
    result_writer *write = format_writer(format, request->shows_all);
    const char *path = request->output;
    if (request->json) {
        if (!path || deliver(result, write, path, stderr, error))
            result_write(result, result_write_json, stdout, error);
    } else if (!path) {
        result_write(result, write, stdout, error);
    } else if (result_save(result, write, path, error) && file_is_regular(path)) {
        terminal_write(result, false, stdout, error);
        printf("Report: %s\n", text_clean(path, false));
    }
}

enum exit_code command_report(const struct command *command, const struct request *request,
                              struct error *error)
{
    const struct format *format = format_asked_for(request);
    struct result summary;
    result_begin(&summary, command->name);
    bool ok = (request->files.count > 0 ||
               FAIL(error, ERROR_USAGE, "report takes one or more result files")) &&
              output_spares_results(request, false, error);
    if (ok && request->files.count == 1)
        ok = result_load(&summary, request->files.items[0], error);
    else if (ok &&
             (ok = result_load_inputs(&summary, request->files.items, request->files.count, error)))
        result_set_conclude(&summary, error);
    LIST_EACH (input, &summary.inputs)
        capacity_work_out(input);
    if (ok)
        deliver_report(&summary, format ? format : format_named("html"), request, error);
    result_free(&summary);
    return EXIT_NO_FAULT;
}

/* With -o, the file gets the format, and the terminal still gets the verdict. */
enum exit_code command_compare(const struct command *command, const struct request *request,
                               struct error *error)
{
    const struct format *format = format_asked_for(request);
    bool saves_result = !format || (!request->format && text_equal(format->name, "gbench"));
    result_writer *save =
        saves_result ? result_write_json : format_writer(format, request->shows_all);
    result_writer *show =
        request->json ? result_write_json : format_writer(format_named("text"), request->shows_all);
    struct result summary;
    result_begin(&summary, command->name);
    summary.threshold = request->threshold;
    bool ok =
        (request->files.count >= 2 ||
         FAIL(error, ERROR_USAGE, "compare takes two result files or more: BEFORE... AFTER")) &&
        output_spares_results(request, saves_result, error) &&
        result_load_inputs(&summary, request->files.items, request->files.count, error) &&
        (summary.inputs.count == request->files.count ||
         FAIL(error, ERROR_USAGE, "compare takes measured results, not comparisons"));
    if (ok) {
        compare_inputs(&summary, error);
        if (format && !request->output)
            show = format_writer(format, request->shows_all);
        deliver(&summary, show, NULL, stdout, error);
    }
    if (ok && request->output)
        deliver(&summary, save, request->output, request->json ? stderr : stdout, error);
    enum exit_code code = exit_code_of(&summary, request);
    result_free(&summary);
    return code;
}
