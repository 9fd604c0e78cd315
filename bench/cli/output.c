/* What -o may name. A mistake here is refused before anything is measured. */
#include "base/os/escape.h"
#include "base/os/file.h"
#include "bench/cli/command.h"
#include "reports/render/formats.h"

static bool holds_result(const char *path)
{
    if (!file_is_regular(path))
        return false;
    struct result result;
    bool opens = result_load(&result, path, &(struct error){0});
    result_free(&result);
    return opens;
}

bool output_spares_results(const struct request *request, bool is_result, struct error *error)
{
    const char *path = request->output;
    if (!path)
        return true;
    bool is_input = file_is_same(path, request->table_path);
    LIST_EACH (file, &request->files)
        is_input |= file_is_same(path, *file);
    if (is_input || (!is_result && holds_result(path)))
        return FAIL(error, ERROR_USAGE,
                    "-o %s would put a report where a result belongs; give another name, such as "
                    "report.html",
                    path);
    return file_may_be_replaced(path, error);
}

bool output_is_not_a_report(const char *path, const char *contents, struct error *error)
{
    const struct format *format = format_for_path(path);
    return !format || text_equal(format->ending, ".json") ||
           FAIL(error, ERROR_USAGE,
                "-o %s ends in %s, but this command saves %s. Give another name. To make a report "
                "from a result, run `treeprobe report RESULT.json -o %s`",
                path, format->ending, contents, text_for_shell(path));
}
