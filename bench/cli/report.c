/* done and compare: both work from saved results alone, on any machine. */
#include "base/os/escape.h"
#include "base/os/file.h"
#include "base/text.h"
#include "bench/cli/command.h"
#include "reports/compare/compare.h"
#include "reports/compare/result_set.h"
#include "reports/render/formats.h"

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
    if (ok)
        deliver(&summary, (format ? format : format_named("html"))->write, request->output, stdout,
                error);
    result_free(&summary);
    return EXIT_NO_FAULT;
}

/* With -o, the file gets the format, and the terminal still gets the verdict. */
enum exit_code command_compare(const struct command *command, const struct request *request,
                               struct error *error)
{
    const struct format *format = format_asked_for(request);
    bool saves_result = !format || (!request->format && text_equal(format->name, "gbench"));
    result_writer *save = saves_result ? result_write_json : format->write;
    result_writer *show = request->json ? result_write_json : format_named("text")->write;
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
        deliver(&summary, format && !request->output ? format->write : show, NULL, stdout, error);
    }
    if (ok && request->output)
        deliver(&summary, save, request->output, request->json ? stderr : stdout, error);
    enum exit_code code = exit_code_of(&summary, request);
    result_free(&summary);
    return code;
}
