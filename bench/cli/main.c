#include "base/os/escape.h"
#include "base/os/self.h"
#include "base/text.h"
#include "bench/cli/manual.h"
#include "bench/cli/options.h"
#include "bench/cli/parts.h"
#include "bench/supervisor/leak/stage.h"
#include "bench/supervisor/machine/stages.h"
#include "bench/supervisor/suite/table.h"
#include "bench/supervisor/timing/stage.h"
#include "bench/supervisor/verify/stage.h"
#include "bench/supervisor/watch/stage.h"
#include "bench/worker/worker.h"

#include <errno.h>
#include <string.h>

#define STAGES(...)                                                                                \
    command_measure, (suite_stage *const[])                                                        \
    {                                                                                              \
        __VA_ARGS__, NULL                                                                          \
    }

static const struct command commands[] = {
    {"check", NULL, "Say whether an update broke or slowed anything. Run it before and after.",
     FOR_CHECK, command_check, NULL},
    {"run", NULL, "Test this machine from end to end, and save a result and a report.", FOR_RUN,
     STAGES(stage_read_table, stage_probe, stage_choose_backends, stage_parts)},
    {"probe", NULL,
     "Show the host and each OpenCL device with their limits, and why any is missing.", FOR_PROBE,
     STAGES(stage_probe)},
    {"verify", NULL, "Check each device's claims and answers, and measure its peaks.", FOR_VERIFY,
     STAGES(stage_probe, stage_choose_backends, stage_verify)},
    {"bench", NULL,
     "Time training across engines, devices, threads and sizes, and explain the times.", FOR_BENCH,
     STAGES(stage_read_table, stage_probe, stage_choose_backends, stage_bench)},
    {"leak", NULL, "Train in a loop, and say whether anything leaks, and whose fault it is.",
     FOR_LEAK, STAGES(stage_read_table, stage_probe, stage_choose_backends, stage_leak)},
    {"watch", "-- COMMAND [ARGUMENTS]",
     "Run your own program, and say what it does with the machine.", FOR_WATCH,
     STAGES(stage_probe, stage_watch)},
    {"compare", "BEFORE.json... AFTER.json",
     "Say what got slower or went wrong between results, and what changed.", FOR_COMPARE,
     command_compare, NULL},
    {"ab", NULL, "Time two environments in turns, until it is clear which is faster.", FOR_AB,
     STAGES(stage_ab)},
    {"report", "RESULT.json...",
     "Turn saved results into a page, Markdown, CSV, JUnit XML or benchmark JSON.", FOR_REPORT,
     command_report, NULL},
    {"bundle", "[BEFORE.json] RESULT.json",
     "Pack a fault for its vendor: shrunk, private, and with a reproducer.", FOR_BUNDLE,
     command_bundle, NULL},
    {"replay", "BUNDLE.tar.gz", "Run a bundle's fault again, and say whether it is here.",
     FOR_REPLAY, command_replay, NULL},
};

static enum exit_code run_command(const struct command *command, const char *const *arguments,
                                  struct error *error)
{
    struct request request;
    enum exit_code code = EXIT_NO_FAULT;
    if (!options_parse(command, arguments, &request, error))
        code = EXIT_USAGE;
    else if (request.wants_help)
        manual_write_command_help(command, stdout);
    else
        code = command->run(command, &request, error);
    request_free(&request);
    return code;
}

static enum exit_code dispatch(const char *const *arguments, struct error *error)
{
    for (size_t i = 0; i < COUNT_OF(commands); i++)
        if (text_equal(commands[i].name, *arguments))
            return run_command(&commands[i], arguments + 1, error);
    if (text_equal(*arguments, "--version"))
        printf("treeprobe %s (workload %d, schema %d)\n", TREEPROBE_VERSION, WORKLOAD_VERSION,
               RESULT_SCHEMA);
    else if (text_equal(*arguments, "--man"))
        manual_write_page(commands, COUNT_OF(commands), stdout);
    else if (text_equal(*arguments, "--completion"))
        manual_write_completion(commands, COUNT_OF(commands), stdout);
    else if (text_equal(*arguments, "help") || text_equal(*arguments, "--help") ||
             text_equal(*arguments, "-h"))
        manual_write_help(commands, COUNT_OF(commands), stdout);
    else
        error_set(error, ERROR_USAGE, "there is no command \"%s\"; see `treeprobe --help`",
                  *arguments);
    return EXIT_NO_FAULT;
}

static enum exit_code run(const char *const *arguments)
{
    struct error error = {0};
    enum exit_code code = dispatch(arguments, &error);
    if ((fflush(stdout) != 0 || ferror(stdout)) && errno != EPIPE)
        error_set(&error, ERROR_USAGE, "cannot write to standard output: %s", strerror(errno));
    if (text_ran_out_of_memory())
        error_set(&error, ERROR_UNAVAILABLE, "out of memory; some text in the output is missing");
    self_obey_stop_request();
    if (error.kind == ERROR_NONE)
        return code;
    fprintf(stderr, "treeprobe: %s\n", text_clean(error.message, false));
    if (code == EXIT_FAULT)
        return EXIT_FAULT;
    return error.kind == ERROR_USAGE ? EXIT_USAGE : EXIT_UNANSWERED;
}

int main(int argument_count, char **arguments)
{
    self_prepare();
    if (argument_count < 2) {
        manual_write_help(commands, COUNT_OF(commands), stderr);
        return EXIT_USAGE;
    }
    struct text_scope scope = text_scope_open();
    int code = text_equal(arguments[1], "worker") ? worker_main()
                                                  : (int)run((const char *const *)arguments + 1);
    text_scope_close(scope);
    return code;
}
