/* report: a saved result as a page or as text, on any machine. */
#include "bench/cli/command.h"
#include "reports/render/html.h"
#include "reports/render/terminal.h"
#include "reports/result/text.h"

#include <string.h>

static bool write_text(const struct result *result, FILE *out, struct error *error)
{
    return terminal_write(result, MACHINE_OVERVIEW, out, error);
}

enum exit_code command_report(const struct command *command, const struct request *request,
                              struct error *error)
{
    (void)command;
    const char *ending = request->output ? strrchr(request->output, '.') : NULL;
    if (request->files.count != 1)
        error_set(error, ERROR_USAGE, "report takes one result file");
    else if (text_equal(ending, ".json") || is_same_file(request->output, request->files.items[0]))
        error_set(error, ERROR_USAGE,
                  "-o %s would put a report where a result belongs; end it in .html or .txt",
                  request->output);
    if (error->kind != ERROR_NONE)
        return EXIT_USAGE;
    bool as_text =
        request->format ? text_equal(request->format, "text") : text_equal(ending, ".txt");
    result_writer *write = as_text ? write_text : html_write;
    struct result result;
    if (result_load(&result, request->files.items[0], error)) {
        if (!request->output)
            write(&result, stdout, error);
        else if (result_save(&result, write, request->output, error))
            printf("Report: %s\n", text_clean(request->output, false));
    }
    result_free(&result);
    return EXIT_NO_FAULT;
}
