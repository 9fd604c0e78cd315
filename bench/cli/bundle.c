/* bundle: confirms a fault, shrinks it, and packs it for its vendor. */
#include "base/os/clock.h"
#include "base/os/escape.h"
#include "base/os/file.h"
#include "base/text.h"
#include "base/units.h"
#include "bench/cli/command.h"
#include "bench/commands/bundle/archive.h"
#include "bench/commands/bundle/documents.h"
#include "bench/engines/engine.h"
#include "reports/compare/compare.h"
#include "reports/render/wrap.h"
#include "reports/result/store.h"

#include <stdlib.h>

static const double USUAL_SHRINKING_S = 120;

/* Beyond --duration, to confirm the fault, record it and try its reproducer. */
static const double FINISHING_S = 20;

struct packing {
    const struct request *request;
    struct result result;
    struct manifest manifest;
    fault_list others;
    struct rerun rerun;
    struct privacy privacy;
    struct sighting seen;
    struct reproducer reproducer;
    const char *scratch, *folder;
    const char *call_name; /* as it was before it was made private */
};

static bool load(struct result *result, const struct request *request, struct error *error)
{
    const text_list *files = &request->files;
    result_begin(result, "compare");
    if (files->count == 0 || !request->output)
        return FAIL(
            error, ERROR_USAGE,
            "bundle takes a result and a name: treeprobe bundle result.json -o fault.tar.gz");
    if (!output_spares_results(request, false, error) ||
        !output_is_not_a_report(request->output, "a gzipped tar file", error))
        return false;
    if (files->count == 1)
        return result_load(result, files->items[0], error);
    result->threshold = DEFAULT_THRESHOLD;
    if (result_load_inputs(result, files->items, files->count, error))
        compare_inputs(result, error);
    return error->kind == ERROR_NONE;
}

static bool make_folder(struct packing *packing, struct error *error)
{
    packing->scratch = scratch_make(&packing->rerun.suite.environment, error);
    if (packing->scratch)
        packing->folder = archive_begin(packing->scratch, error);
    return packing->folder != NULL;
}

static bool shows(const struct packing *packing)
{
    return packing->seen.verdict == FAULT_IS_THERE;
}

/* Generated data of the same shape is tried first, so that the user's table can stay at home. */
static bool confirm(struct packing *packing, struct error *error)
{
    struct fault *fault = &packing->manifest.fault;
    struct fault generated = *fault;
    generated.spec.data_hash = NULL;
    if (fault->spec.data_hash && fault->kind != FAULT_MODEL) {
        if (!rerun_fault(&packing->rerun, &generated, &packing->seen, error))
            return false;
        if (shows(packing))
            *fault = generated;
        if (packing->seen.verdict != FAULT_IS_UNCLEAR)
            fault_rule_out(fault,
                           "It was found on the user's own table. Generated data of that shape %s.",
                           shows(packing) ? "shows it too" : "does not show it");
    }
    return shows(packing) || rerun_fault(&packing->rerun, fault, &packing->seen, error);
}

static bool rule_out_the_cpu(struct packing *packing, struct error *error)
{
    struct fault *fault = &packing->manifest.fault;
    if (fault->kind != FAULT_CASE || case_is_on_cpu(&fault->spec) || fault->spec.is_long)
        return true;
    struct sighting seen;
    const char *device = packing->rerun.backend.device;
    packing->rerun.backend.device = CPU_DEVICE;
    bool ok = rerun_fault(&packing->rerun, fault, &seen, error);
    packing->rerun.backend.device = device;
    if (ok && seen.verdict != FAULT_IS_UNCLEAR)
        fault_rule_out(fault, "On the CPU, the same case %s.",
                       seen.verdict == FAULT_IS_THERE ? "fails too" : "works");
    return ok;
}

/* The library that is named now need not be the one that had the fault. */
static const char *find_version(struct packing *packing, struct error *error)
{
    const struct case_spec *here = &packing->rerun.backend;
    const char *version = suite_engine_version(&packing->rerun.suite, here, error);
    if (!version || text_equal(here->library, packing->manifest.fault.spec.library) ||
        file_is_same(here->library, packing->manifest.fault.spec.library))
        return version;
    return text_format("%s where the bundle was made", version);
}

/* The loop runs to confirm the leak and to try the reproducer, and as much again is kept spare. */
static void shorten_loop(struct fault *fault, double seconds)
{
    double fitting = fmax(seconds / 4 / fault->cycle_s, LEAST_CYCLES);
    if (!(fault->cycle_s > 0) || fitting >= (double)fault->cycles)
        return;
    fault_rule_out(fault, "To save time, the loop was cut from %zu cycles to %zu.", fault->cycles,
                   (size_t)fitting);
    fault->cycles = (size_t)fitting;
}

static bool investigate(struct packing *packing, struct error *error)
{
    struct fault *fault = &packing->manifest.fault;
    double start = clock_seconds();
    double budget_s = USUAL_SHRINKING_S;
    if (packing->request->duration_s > 0) {
        budget_s = packing->request->duration_s;
        packing->rerun.suite.job_deadline = start + budget_s + FINISHING_S;
    }
    if (fault->kind == FAULT_LEAK)
        shorten_loop(fault, budget_s + FINISHING_S);
    if (!fault->engine_version && text_equal(packing->rerun.backend.engine, fault->spec.engine))
        fault->engine_version = find_version(packing, error);
    if (!confirm(packing, error))
        return false;
    if (shows(packing)) { /* the reproducer will be run, so it gets what the user allowed */
        fault->spec.engine_parameters = packing->rerun.backend.engine_parameters;
        fault->spec.settings = packing->rerun.backend.settings;
    }
    bool has_sizes =
        (fault->kind == FAULT_CASE || (fault->kind == FAULT_LEAK && fault->uses_engine)) &&
        workload_of(&fault->spec)->trains_a_model;

    return !shows(packing) || !has_sizes ||
           (rerun_shrink(&packing->rerun, fault, clock_seconds() - start, start + budget_s,
                         error) &&
            rule_out_the_cpu(packing, error));
}

static bool add_table(struct packing *packing, struct error *error)
{
    packing->manifest.fault.table = packing->request->table;
    return file_link(packing->request->table_path,
                     text_format("%s/" BUNDLED_TABLE, packing->folder), error);
}

static bool check_code(const struct packing *packing, struct error *error)
{
    if (!packing->request->includes_code || packing->rerun.backend.call_file)
        return true;
    if (!packing->manifest.fault.spec.call_name)
        return FAIL(error, ERROR_USAGE, "--include-code is for a fault that was found with --call");
    return FAIL(error, ERROR_USAGE,
                "--include-code needs --call FILE.py:FUNCTION, as treeprobe packs no file just "
                "because a result names it");
}

static bool add_code(const struct packing *packing, struct error *error)
{
    return file_link(packing->rerun.backend.call_file,
                     text_format("%s/" BUNDLED_CODE, packing->folder), error);
}

static const char *remark_on_rerun(const struct packing *packing)
{
    static const char *const openings[] = {
        [FAULT_IS_ABSENT] = "It did NOT show again when the bundle was made. ",
        [FAULT_IS_UNCLEAR] = "It was not confirmed when the bundle was made. "};
    if (packing->manifest.fault.kind == FAULT_NONE)
        return "";
    if (packing->seen.status.is_put_off && packing->request->duration_s > 0)
        return "It was not confirmed when the bundle was made, as --duration left too little time.";
    return shows(packing)
               ? "It showed again when the bundle was made."
               : text_format("%s%s", openings[packing->seen.verdict], packing->seen.text);
}

static const char *list_others(struct packing *packing)
{
    const char *titles = NULL;
    LIST_EACH (other, &packing->others)
        titles = text_join(titles, "\n", text_format("%s.", text_clean(fault_title(other), false)));
    return privacy_scrub(&packing->privacy, titles);
}

static bool pack(struct packing *packing, struct error *error)
{
    struct fault *fault = &packing->manifest.fault;
    struct privacy *privacy = &packing->privacy;
    bool keeps_table = packing->request->includes_data;
    bool keeps_code = packing->request->includes_code;
    packing->call_name = fault->spec.call_name;
    if (keeps_code) /* --call may name another function than the result does */
        fault->spec.call_name = packing->rerun.backend.call_name;
    privacy_scrub_result(privacy, &packing->result);
    if (!reproducer_make(&packing->rerun, fault, result_newest(&packing->result), shows(packing),
                         privacy, packing->scratch, packing->folder, &packing->reproducer, error))
        return false;
    privacy_scrub_record(privacy, &fault_record, fault);
    struct page page = {.result = &packing->result,
                        .fault = fault,
                        .others = list_others(packing),
                        .was_bisected = !packing->request->case_id ||
                                        text_equal(fault->id, packing->result.bisect.fault_id),
                        .remark = privacy_scrub(privacy, remark_on_rerun(packing)),
                        .reproducer = &packing->reproducer,
                        .has_code = keeps_code};
    return (!keeps_table || add_table(packing, error)) &&
           (!keeps_code || add_code(packing, error)) &&
           documents_write_libraries(packing->folder, &packing->rerun, privacy, error) &&
           documents_write(packing->folder, &page, error) &&
           archive_pack(packing->scratch, &packing->manifest, packing->request->output, error);
}

static void print_paragraph(const char *text)
{
    enum { MOST_LINES = 5 };
    if (!text_is_empty(text))
        wrap_write(stdout, text, (struct wrap){.most_lines = MOST_LINES});
}

static void print_others(const fault_list *others)
{
    if (others->count == 0)
        return;
    const struct fault *next = others->items;
    print_paragraph(text_format("Not packed: %s of this result. %s. To pack that one, add:",
                                show_plural((double)others->count, "other fault"),
                                fault_title(next)));
    printf("  --case %s\n", text_clean(text_for_shell(next->id), false));
}

static void print_what_code_is_in(const struct packing *packing)
{
    if (packing->request->includes_code)
        print_paragraph("Your file is in the bundle as it is, under the name " BUNDLED_CODE
                        ". Files that it reads or imports are not.");
    else
        print_paragraph(
            "Your code is not in the bundle, and neither is its name or what it printed. "
            "The vendor cannot run the fault without it. To send the file, add "
            "--include-code.");
}

static void print_summary(const struct packing *packing)
{
    const struct fault *fault = &packing->manifest.fault;
    bool is_call = fault->spec.call_name != NULL;
    const char *where =
        fault->uses_engine && !is_call ? text_format(" at %s", case_label(&fault->spec)) : "";
    print_paragraph(text_format("%s%s.", fault_title(fault), where));
    print_paragraph(remark_on_rerun(packing));
    if (is_call)
        print_what_code_is_in(packing);
    else if (packing->reproducer.is_python)
        print_paragraph(
            text_format("There is a reproducer in Python. %s", packing->reproducer.remark));
    else if (fault->kind != FAULT_NONE)
        print_paragraph(text_format(
            "%s%s", packing->reproducer.build_line ? "There is a reproducer in C. " : "",
            packing->reproducer.remark));
    if (!shows(packing) && fault->spec.library && !packing->request->engines.count &&
        !engine_runs_in_python(&fault->spec))
        print_paragraph("treeprobe loads no library that a file names. Give the library's path "
                        "with --engine, or add --trust.");
    print_others(&packing->others);
    print_paragraph("Names, home paths and serial numbers were taken out.");
    print_paragraph("Next: Read the bundle before you send it, and paste its report.md into your "
                    "message.");
    printf("Bundle: %s\n", text_clean(packing->request->output, false));
}

enum exit_code command_bundle(const struct command *command, const struct request *request,
                              struct error *error)
{
    struct packing packing = {.request = request,
                              .manifest = {.schema = BUNDLE_SCHEMA, .version = TREEPROBE_VERSION}};
    struct fault *fault = &packing.manifest.fault;
    bool ok = load(&packing.result, request, error) &&
              fault_pick(&packing.result, request->case_id, fault, &packing.others, error) &&
              privacy_open(&packing.privacy, request, error) &&
              rerun_open(&packing.rerun, command->name, request, error) &&
              make_folder(&packing, error) &&
              rerun_prepare(&packing.rerun, fault, result_newest(&packing.result), error) &&
              check_code(&packing, error) && investigate(&packing, error) && pack(&packing, error);
    rerun_close(&packing.rerun);
    fault->spec.call_name = packing.call_name;
    if (ok)
        print_summary(&packing);
    scratch_remove(packing.scratch);
    privacy_close(&packing.privacy);
    record_free(&manifest_record, &packing.manifest);
    result_free(&packing.result);
    free(packing.others.items);
    return EXIT_NO_FAULT;
}
