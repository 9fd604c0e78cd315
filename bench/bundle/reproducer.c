/* Where only OpenCL is involved, the reproducer is a recording of the calls. For an outside engine
 * it is a loop over that engine's own interface. */
#include "bench/bundle/reproducer.h"

#include "base/os/command.h"
#include "base/os/embed.h"
#include "base/text.h"
#include "bench/bundle/archive.h"
#include "bench/engines/outside.h"
#include "bench/leak/ledger.h"
#include "bench/leak/routine.h"
#include "bench/run/scratch.h"
#include "probes/opencl/trace.h"

#include <ctype.h>
#include <fcntl.h>
#include <fnmatch.h>
#include <math.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

EMBED_TEXT(start_part, "bench/bundle/parts/start.inc");
EMBED_TEXT(opencl_part, "bench/bundle/parts/opencl.inc");
EMBED_TEXT(formula_part, "bench/data/formula.h");
EMBED_TEXT(table_part, "bench/bundle/parts/table.inc");
EMBED_TEXT(lightgbm_part, "bench/bundle/parts/lightgbm.inc");
EMBED_TEXT(xgboost_part, "bench/bundle/parts/xgboost.inc");
EMBED_TEXT(plugin_header, "bench/engines/treeprobe_plugin.h");
EMBED_TEXT(plugin_part, "bench/bundle/parts/plugin.inc");
EMBED_TEXT(main_part, "bench/bundle/parts/main.inc");

enum { TIMED_CYCLES = 8 };

struct writing {
    const struct fault *fault;
    const struct device *device; /* NULL unless it is an OpenCL one */
    const struct result *origin;
    const char *parameters;
    double timeout_s;
    char *trace;
};

static bool is_only_opencl(const struct fault *fault)
{
    return !fault->uses_engine || case_is_reference(&fault->spec);
}

static struct job job_to_record(const struct rerun *rerun, const struct fault *fault)
{
    struct case_spec spec = rerun_spec(rerun, fault);
    spec.threads = MAX_OF(spec.threads, 1);
    spec.constant_labels = routine_has_constant_labels(fault->loop, &spec);
    enum job_kind kind =
        fault->outcome == OUTCOME_WRONG && case_is_reference(&spec) ? JOB_AUDIT : JOB_TRAIN;
    kind = spec.workload == WORKLOAD_BFGS ? JOB_BFGS : kind;
    kind = fault->loop ? JOB_LEAK : kind;
    struct job job = suite_job(&rerun->suite, fault->section ? JOB_VERIFY : kind, &spec);
    job.subject = text_or(fault->section, fault->loop);
    job.only_check = text_equal(fault->check, fault->section) ? NULL : fault->check;
    job.cycles = 1;
    return job;
}

/* NULL if it is not there. For `free`. */
static char *contents_of(const char *folder, const char *name, struct error *error)
{
    struct buffer contents = {0};
    file_contents(text_format("%s/%s", folder, name), &contents, error);
    return contents.bytes;
}

/* Code is full of what looks like a setting or a name, so only lines with a path are scrubbed. */
static void copy_kernels(const char *scratch, const char *folder, struct privacy *privacy,
                         struct error *error)
{
    char *text = contents_of(scratch, "kernels.cl", error);
    FILE *out = text ? archive_open_file(folder, "kernels.cl", error) : NULL;
    for (char *rest = text, *line = NULL; out && (line = strsep(&rest, "\n"));)
        fprintf(out, "%s\n",
                fnmatch("*/[[:alnum:]]*/*", line, 0) == 0 ? privacy_scrub(privacy, line) : line);
    archive_close_file(out, error);
    free(text);
}

/* LightGBM keeps compiled kernels under HOME, and from those there is no source to be had. */
static char *record_calls(struct rerun *rerun, const struct fault *fault, const char *scratch,
                          struct error *error)
{
    struct job job = job_to_record(rerun, fault);
    const char *ledger = ledger_path(error);
    const char *trace_path = text_format("%s/trace", scratch);
    const char *environment[5] = {
        text_format(LEDGER_SOURCES_VARIABLE "=%s/kernels.cl", scratch),
        text_format("HOME=%s", is_only_opencl(fault) ? text_or(getenv("HOME"), scratch) : scratch)};
    ledger_settings(text_or(ledger, ""), !is_only_opencl(fault), environment + 2);
    job.trace_path = is_only_opencl(fault) ? trace_path : NULL;
    struct report report;
    progress_step(&rerun->suite.progress, "recording its OpenCL calls", 0);
    bool ok = suite_run_job(&rerun->suite, &job, &(struct supervision){.environment = environment},
                            &report, error);
    result_free(&report.reply);
    return ok ? contents_of(scratch, "trace", error) : NULL;
}

static const char *why_there_is_none(const struct writing *writing)
{
    const struct fault *fault = writing->fault;
    bool needs_trace = is_only_opencl(fault) && fault->kind != FAULT_LISTING;
    const struct {
        bool applies;
        const char *reason;
    } rules[] = {
        {fault->kind == FAULT_NONE || fault->kind == FAULT_MODEL ||
             fault->outcome == OUTCOME_SKIPPED,
         "this kind of fault has none"},
        {fault->spec.data_hash != NULL, "it would have to hold the user's table"},
        {case_is_reference(&fault->spec) && case_is_on_cpu(&fault->spec),
         "no driver or library takes part"},
        {fault->kind == FAULT_SLOWDOWN && is_only_opencl(fault),
         "the time includes treeprobe's own work on the host"},
        {fault_resource_is_on_device(fault->resource), "it could not count what leaks"},
        {needs_trace && !writing->trace, "its calls can be recorded only where the fault shows"},
        {needs_trace && text_has(writing->trace, "\n" TRACE_SPOILT),
         "its calls hold too much data, or use host memory"},
        {needs_trace && fault->outcome == OUTCOME_WRONG && !text_has(writing->trace, TRACE_ANSWER),
         "no kernel's output was found to differ"},
    };
    for (size_t i = 0; i < COUNT_OF(rules); i++)
        if (rules[i].applies)
            return rules[i].reason;
    return NULL;
}

/* Only plain characters go in as they are, so that no text can end its literal. */
static void define_text(FILE *out, const char *name, const char *text)
{
    fprintf(out, "#define %s \"", name);
    for (text = text_or(text, ""); *text; text++)
        fprintf(out,
                isalnum((unsigned char)*text) || strchr(" =_.,:+-()@", *text) ? "%c" : "\\%03o",
                (unsigned char)*text);
    fputs("\"\n", out);
}

static const char *lightgbm_device(const struct writing *writing)
{
    if (!writing->device)
        return case_is_on_cpu(&writing->fault->spec) ? "device_type=cpu" : "device_type=cuda";
    size_t platform = 0;
    size_t place = 0;
    LIST_EACH (each, &writing->origin->platforms)
        platform = text_equal(each->name, writing->device->platform)
                       ? (size_t)(each - writing->origin->platforms.items)
                       : platform;
    for (const struct device *other = writing->origin->devices.items; other < writing->device;
         other++)
        place += text_equal(other->platform, writing->device->platform);
    return text_format("device_type=gpu gpu_platform_id=%zu gpu_device_id=%zu", platform, place);
}

static void define_case(FILE *out, const struct writing *writing)
{
    struct case_spec spec = writing->fault->spec;
    const struct training *training = &spec.training;
    char parameters[PARAMETERS_SIZE];
    spec.parameters = writing->parameters;
    if (text_equal(spec.engine, lightgbm_engine.name))
        lightgbm_parameters(parameters, &spec, training, lightgbm_device(writing));
    else
        xgboost_parameters(parameters, &spec, training, 0, false);
    define_text(out, "PARAMETERS", spec.is_plugin ? spec.parameters : parameters);
    define_text(out, "DEVICE_ID", spec.device);
    fprintf(out,
            "#define ROWS %zu\n#define COLUMNS %zu\n#define TREES %u\n#define DEPTH %u\n#define "
            "BINS %u\n#define SEED %uU\n#define THREADS %u\n"
            "#define IS_BINARY %d\n#define CONSTANT_LABELS %d\n#define RATE %.9g\n#define L2 "
            "%.9g\n#define MIN_CHILD_WEIGHT %.9g\n",
            spec.rows, spec.columns, training->trees, training->depth, training->bins,
            training->seed, spec.threads, training->objective == OBJECTIVE_BINARY,
            routine_has_constant_labels(writing->fault->loop, &spec), training->rate, training->l2,
            training->min_child_weight);
}

static void define_fault(FILE *out, const struct writing *writing)
{
    const struct fault *fault = writing->fault;
    size_t cycles = fault->kind == FAULT_SLOWDOWN ? TIMED_CYCLES : 1;
    define_text(out, "PLATFORM", writing->device ? writing->device->platform : NULL);
    define_text(out, "DEVICE", writing->device ? writing->device->name : NULL);
    define_text(out, "RESOURCE", fault->resource);
    define_text(out, "LOOP", fault->loop);
    fprintf(out,
            "#define CYCLES %zu\n#define FRESH_THREADS %d\n#define TIMEOUT_S %.0f\n#define "
            "FAULT_IS_AN_ERROR %d\n#define MOST_GROWTH %#.6g\n#define MOST_SECONDS %#.6g\n",
            fault->loop ? fault->cycles : cycles, text_equal(fault->loop, "fresh-threads"),
            ceil(writing->timeout_s), fault->outcome == OUTCOME_ERROR,
            fault->loop ? fmax(fault->bad / 2, 0) : 0,
            fault->kind == FAULT_SLOWDOWN ? fmax(sqrt(fault->good * fault->bad), 0) : 0);
}

static void write_source(FILE *out, const struct writing *writing, const char *build_line)
{
    const struct case_spec *spec = &writing->fault->spec;
    bool is_lightgbm = text_equal(spec->engine, lightgbm_engine.name);
    fprintf(out,
            "/* Written by treeprobe; MIT licence. report.md says what the fault is.\n *\n *     "
            "%s\n *     ./reproducer [%s]\n *\n"
            " * It exits with 0 if the fault is not there, and with 3 if it cannot run. */\n\n",
            build_line,
            is_only_opencl(writing->fault) || spec->is_plugin ? "a part of an OpenCL device's name"
                                                              : "'NAME=VALUE ...' for the library");
    define_fault(out, writing);
    if (is_only_opencl(writing->fault)) {
        fprintf(out, "\n%s\n%s\nstatic void set_up(void)\n{\n    pick_device();\n%s}\n\n%s",
                start_part, opencl_part, text_or(writing->trace, ""), main_part);
        return;
    }
    define_case(out, writing);
    fprintf(out, "\n%s\n%s\n%s\n", start_part, formula_part, table_part);
    if (spec->is_plugin)
        fprintf(out, "%s\n%s\n%s", writing->device ? opencl_part : "", plugin_header, plugin_part);
    else
        fputs(is_lightgbm ? lightgbm_part : xgboost_part, out);
    fprintf(out, "\n%s", main_part);
}

/* No command can come of this: the words are our own, and the library is one that has just run. */
static const char *try_out(const char *scratch, const char *folder, const char *library,
                           bool needs_opencl)
{
    const char *program = text_format("%s/reproducer", scratch);
    const char *build[12] = {
        "cc", "-ffp-contract=off", text_format("%s/reproducer.c", folder), "-o", program, "-lm"};
    size_t words = 6;
    if (library) {
        build[words++] = strchr(library, '/') ? library : text_format("-l:%s", library);
        build[words++] =
            text_format("-Wl,-rpath,%.*s", (int)(basename(library) - library), library);
    }
    build[words] = needs_opencl ? "-l:libOpenCL.so.1" : NULL;
    struct error failure = {0};
    struct command_call call = {.arguments = build, .environment = own_environment()};
    struct buffer output = {0};
    bool is_built = command_output(&call, &output, &failure);
    buffer_free(&output);
    if (!is_built)
        return "It could not be built here, so it is untried.";
    struct command_result run;
    call.arguments = (const char *const[]){program, NULL};
    bool ran = command_run(&call, &run, &failure);
    buffer_free(&run.output);
    if (!ran ||
        (run.status.ending == PROCESS_EXITED && (run.status.code == 3 || run.status.code == 127)))
        return "It was built here, but could not run.";
    if (process_succeeded(run.status))
        return "It was built and run here, and did NOT show the fault; rely on `treeprobe replay`.";
    return "It was built and run here, and shows the fault.";
}

bool reproducer_make(struct rerun *rerun, const struct fault *fault, const struct result *origin,
                     bool is_here, struct privacy *privacy, const char *scratch, const char *folder,
                     struct reproducer *made, struct error *error)
{
    struct writing writing = {fault,
                              result_device(origin, fault->spec.device),
                              origin,
                              privacy_scrub(privacy, fault->spec.parameters),
                              rerun->request.timeout_s,
                              NULL};
    if (is_here && result_device(&rerun->suite.result, rerun->runner.device))
        writing.trace = record_calls(rerun, fault, scratch, error);
    copy_kernels(scratch, folder, privacy, error);
    const char *reason = why_there_is_none(&writing);
    *made = (struct reproducer){
        NULL, text_format("There is no standalone reproducer, as %s.", text_or(reason, ""))};
    FILE *out = reason || error->kind != ERROR_NONE
                    ? NULL
                    : archive_open_file(folder, "reproducer.c", error);
    bool needs_library = !is_only_opencl(fault);
    bool needs_opencl = !needs_library || (fault->spec.is_plugin && writing.device);
    if (out) {
        made->build_line =
            text_format("cc -ffp-contract=off reproducer.c -o reproducer%s%s -lm",
                        needs_library ? " \"$LIBRARY\" -Wl,-rpath,\"$(dirname \"$LIBRARY\")\"" : "",
                        needs_opencl ? " -lOpenCL" : "");
        write_source(out, &writing, made->build_line);
        made->remark = "It is untried, as the fault did not show where the bundle was made.";
    }
    free(writing.trace);
    if (archive_close_file(out, error) && is_here) {
        progress_step(&rerun->suite.progress, "trying the reproducer", 0);
        made->remark =
            try_out(scratch, folder, needs_library ? rerun->runner.library : NULL, needs_opencl);
    }
    return error->kind == ERROR_NONE;
}
