#include "bench/commands/bundle/python_reproducer.h"

#include "base/os/command.h"
#include "base/os/embed.h"
#include "base/os/system.h"
#include "bench/commands/bundle/archive.h"
#include "bench/engines/engine.h"
#include "bench/search/sighting.h"

#include <math.h>

EMBED_TEXT(common_part, "bench/commands/bundle/parts/reproducer.py");

enum { TIMED_CYCLES = 8 };

static const char *literal_of(json_t *value)
{
    const char *literal = value_to_python(value);
    json_decref(value);
    return literal;
}

static const char *describe_case(const struct engine *engine, const struct case_spec *spec)
{
    const struct training *training = &spec->training;
    return literal_of(
        json_pack("{ss sI sI ss si sI sf sf sb si}", "package", engine->python_package, "rows",
                  (json_int_t)spec->rows, "columns", (json_int_t)spec->columns, "objective",
                  objectives[training->objective].name, "classes", (int)training->classes, "seed",
                  (json_int_t)training->seed, "zeros", spec->zeros, "missing", spec->missing,
                  "constant_labels", spec->constant_labels, "threads", (int)spec->threads));
}

static const char *describe_fault(const struct fault *fault, double timeout_s)
{
    static const char *const failures[] = {
        [OUTCOME_CRASHED] = "crash", [OUTCOME_TIMED_OUT] = "hang"};
    enum outcome outcome = fault->failure.outcome;
    json_t *described = NULL;
    if (fault->kind == FAULT_LEAK)
        described =
            json_pack("{ss sI sf ss? ss?}", "kind", "leak", "cycles", (json_int_t)fault->cycles,
                      "most", fmax(fault->bad / 2, 0), "resource", resource_name(fault->resource),
                      "loop", loop_name(fault->loop));
    else if (fault->kind == FAULT_SLOWDOWN)
        described = json_pack("{ss si sf}", "kind", "slowdown", "cycles", TIMED_CYCLES, "most",
                              fmax(fault->good * slowdown_border(fault->bad / fault->good), 0));
    else
        described = json_pack(
            "{ss si}", "kind",
            text_or(outcome < COUNT_OF(failures) ? failures[outcome] : NULL, "error"), "cycles", 1);
    json_object_set_new(described, "timeout_s", json_integer((json_int_t)ceil(timeout_s)));
    return literal_of(described);
}

static const char *try_out(const struct rerun *rerun, const char *path)
{
    if (!SYSTEM_RUNS_REPRODUCERS)
        return "It is written for Linux, so it is untried. On " SYSTEM_NAME
               ", use `treeprobe replay`.";
    const char *const words[] = {work_environment_python(&rerun->suite.site.environment), path,
                                 NULL};
    struct command_call call = {.arguments = words,
                                .environment = &rerun->suite.site.environment.variables,
                                .deadline = rerun->suite.site.job_deadline};
    struct command_result run;
    bool ran = command_run(&call, &run, &(struct error){0});
    buffer_free(&run.output);
    if (run.was_cut_short)
        return "There was no time left to try it.";
    if (!ran || run.status.ending != PROCESS_EXITED || run.status.code > 1)
        return "It could not run here.";
    if (run.status.code == 0)
        return "It was run here, and did NOT show the fault; rely on `treeprobe replay`.";
    return "It was run here, and shows the fault.";
}

void python_reproducer_make(const struct rerun *rerun, const struct fault *fault,
                            const struct case_spec *spec, bool is_here, const char *folder,
                            struct reproducer *made, struct error *error)
{
    const struct engine *engine = engine_for(spec, error);
    FILE *out = engine ? archive_open_file(folder, PYTHON_REPRODUCER, error) : NULL;
    if (!out)
        return;
    fprintf(out,
            "\"\"\"Written by treeprobe; MIT licence. report.md says what the fault is.\n\n"
            "    python3 " PYTHON_REPRODUCER " [--git-bisect]\n\n"
            "It exits with 0 if the fault is not there, with 1 if it is, and with 3 if it cannot "
            "run.\nWith --git-bisect, 125 takes the place of 3.\n\"\"\"\n\n\n%s\n\n",
            engine->reproducer->python(spec));
    fprintf(out, "case = %s\nfault = %s\n\n%s\n\n", describe_case(engine, spec),
            describe_fault(fault, rerun->request.timeout_s), common_part);
    fputs("if __name__ == \"__main__\":\n    sys.exit(main(train, predict, case, fault))\n", out);
    made->is_python = true;
    made->remark = "It is untried, as the fault did not show where the bundle was made.";
    if (archive_close_file(out, error) && is_here)
        made->remark = try_out(rerun, text_format("%s/" PYTHON_REPRODUCER, folder));
}
