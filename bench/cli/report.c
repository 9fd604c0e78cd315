/* report and compare: both work from saved results alone, on any machine. */
#include "base/os/escape.h"
#include "base/os/file.h"
#include "base/text.h"
#include "bench/cli/command.h"
#include "bench/commands/plan/capacity.h"
#include "reports/compare/compare.h"
#include "reports/compare/names.h"
#include "reports/compare/result_set.h"
#include "reports/fleet/fleet.h"
#include "reports/render/formats.h"
#include "reports/render/terminal.h"

#include <stdlib.h>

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

static bool is_folder(const char *path)
{
    return file_info(path).kind == FILE_FOLDER;
}

/* Adds the operand, or if it is a folder, the results in it. Only "after" may have none. */
static bool add_paths(text_list *paths, const char *operand, bool may_be_empty, struct error *error)
{
    size_t known = paths->count;
    if (is_folder(operand))
        folder_list(operand, "*.json", paths, error);
    else
        text_list_add(paths, operand, error);
    if (paths->count == known && !may_be_empty)
        return FAIL(error, ERROR_USAGE, "the folder %s has no .json file", operand);
    return error->kind == ERROR_NONE;
}

/* -o must spare the files of a folder as it spares the operands. */
static bool load_files(result_file_list *files, text_list paths, const struct request *request,
                       bool saves_result, struct error *error)
{
    struct request expanded = *request;
    expanded.files.items = paths.items;
    expanded.files.count = paths.count;
    return output_spares_results(&expanded, saves_result, error) &&
           result_files_load(files, paths.items, paths.count, error);
}

static void report_unreadable(const result_file_list *files, struct result *summary,
                              struct error *error)
{
    struct names names = {0};
    const char *first = NULL;
    LIST_EACH (file, files)
        if (file->problem) {
            names_add(&names, file->path);
            first = text_or(first, file->problem);
        }
    if (!first)
        return;
    const char *message = text_format("%s, so it is left out.", first);
    if (names.count > 1)
        message =
            text_format("These files are left out: %s. The first: %s.", names_show(names), first);
    finding_add(&summary->findings, finding_make(FINDING_UNREADABLE, message, NULL), error);
}

/* One bad file among many does not stop the report. */
static bool summarise(struct result *summary, text_list paths, const struct request *request,
                      struct error *error)
{
    result_file_list files = {0};
    bool ok = load_files(&files, paths, request, false, error) &&
              result_files_move(&files, summary, error) &&
              (summary->inputs.count > 0 || result_files_are_sound(&files, error));
    if (ok) {
        report_unreadable(&files, summary, error);
        result_set_conclude(summary, error);
    }
    result_files_free(&files);
    return ok;
}

enum exit_code command_report(const struct command *command, const struct request *request,
                              struct error *error)
{
    const struct format *format = format_asked_for(request);
    struct result summary;
    result_begin(&summary, command->kind);
    text_list paths = {0};
    bool ok = request->files.count > 0 ||
              FAIL(error, ERROR_USAGE, "report takes one or more result files");
    LIST_EACH (operand, &request->files)
        ok = ok && add_paths(&paths, *operand, false, error);
    if (ok && request->files.count == 1 && !is_folder(request->files.items[0]))
        ok = output_spares_results(request, false, error) &&
             result_load(&summary, request->files.items[0], error);
    else if (ok)
        ok = summarise(&summary, paths, request, error);
    free(paths.items);
    LIST_EACH (input, &summary.inputs)
        capacity_work_out(input);
    if (ok)
        deliver_report(&summary, format ? format : format_named("html"), request, error);
    result_free(&summary);
    return EXIT_NO_FAULT;
}

/* A shell turns the patterns of two folders into one list. This gives the length of its first part,
 * or 0 if the list is not of two folders. */
static size_t count_in_first_folder(text_list paths)
{
    size_t first_count = 0;
    for (size_t i = 1; paths.items && i < paths.count; i++) {
        if (text_equal(path_folder(paths.items[i]), path_folder(paths.items[i - 1])))
            continue;
        if (first_count)
            return 0;
        first_count = i;
    }
    return first_count;
}

static bool compare_files(struct result *summary, const struct request *request, bool saves_result,
                          struct error *error)
{
    text_list paths = {.items = request->files.items, .count = request->files.count};
    size_t before_count = count_in_first_folder(paths);
    result_file_list files = {0};
    bool ok = load_files(&files, paths, request, saves_result, error);
    if (ok && before_count && fleet_is_in(&files, before_count, error))
        fleet_compare(summary, &files, before_count, error);
    else if (ok && result_files_are_sound(&files, error) &&
             result_files_move(&files, summary, error) &&
             (summary->inputs.count == paths.count ||
              FAIL(error, ERROR_USAGE, "compare takes measured results, not comparisons")))
        compare_inputs(summary, error);
    result_files_free(&files);
    return error->kind == ERROR_NONE;
}

static bool compare_folders(struct result *summary, const struct request *request,
                            bool saves_result, struct error *error)
{
    const char *before = request->files.items[0];
    const char *after = request->files.items[1];
    if (request->files.count != 2 || !is_folder(before) || !is_folder(after))
        return FAIL(error, ERROR_USAGE, "compare takes either two folders, or only result files");
    if (file_is_same(before, after))
        return FAIL(error, ERROR_USAGE, "%s and %s are the same folder", before, after);
    text_list paths = {0};
    result_file_list files = {0};
    bool ok = add_paths(&paths, before, false, error);
    size_t before_count = paths.count;
    if (ok && add_paths(&paths, after, true, error) &&
        load_files(&files, paths, request, saves_result, error))
        fleet_compare(summary, &files, before_count, error);
    result_files_free(&files);
    free(paths.items);
    return error->kind == ERROR_NONE;
}

static bool compare(struct result *summary, const struct request *request, bool saves_result,
                    struct error *error)
{
    if (request->files.count < 2)
        return FAIL(error, ERROR_USAGE,
                    "compare takes two result files or more, BEFORE... AFTER, or two folders");
    LIST_EACH (operand, &request->files)
        if (is_folder(*operand))
            return compare_folders(summary, request, saves_result, error);
    return compare_files(summary, request, saves_result, error);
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
    result_begin(&summary, command->kind);
    summary.threshold = request->threshold;
    bool ok = compare(&summary, request, saves_result, error);
    if (ok) {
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
