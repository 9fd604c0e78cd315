#include "bench/bundle/rerun.h"

#include "base/os/file.h"
#include "base/text.h"
#include "base/units.h"
#include "bench/bundle/privacy.h"
#include "bench/engines/engine.h"
#include "bench/leak/check.h"
#include "bench/leak/routine.h"
#include "bench/protocol/table_options.h"
#include "bench/run/bench_stage.h"
#include "probes/host/host.h"
#include "reports/analysis/timings.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>

enum { TIMED_SAMPLES = 6 };

static void adopt_variables(const struct result *origin)
{
    const char *prefix = "variable.";
    LIST_EACH (fact, &origin->environment)
        if (text_starts_with(fact->key, prefix) && fact->text && !privacy_has_changed(fact->text) &&
            host_variable_is_recorded(fact->key + strlen(prefix)))
            setenv(fact->key + strlen(prefix), fact->text, 0);
}

/* Gives what is in the way, or NULL. */
static const char *choose_words(struct rerun *rerun, const struct case_spec *spec)
{
    struct request *request = &rerun->request;
    bool has_engine = request->engines.count > 0;
    rerun->device_word = text_or(spec->device, "?");
    rerun->engine_word = spec->engine;
    bool has_path =
        request->is_trusting && text_has(spec->library, "/") && file_is_regular(spec->library);
    if (has_path)
        rerun->engine_word = spec->is_plugin
                                 ? spec->library
                                 : text_format("%s=%s", text_or(spec->engine, ""), spec->library);
    if (!has_engine && spec->is_plugin && !has_path)
        return "it needs a plug-in; give its path with --engine";
    if (!has_engine && !spec->is_plugin && !engine_find(spec->engine, &(struct error){0}))
        return "this treeprobe does not know its engine";
    if (spec->parameters && !request->parameters.count && !request->is_trusting)
        return text_format("it passes \"%s\" to the engine, and parameters can name files; give "
                           "them with --param, or give --trust",
                           spec->parameters);
    if (!has_engine)
        request->engines = (text_list){&rerun->engine_word, 1};
    if (!request->devices.count)
        request->devices = (text_list){&rerun->device_word, 1};
    return NULL;
}

static const char *choose_runner(struct rerun *rerun, const struct fault *fault,
                                 const struct result *origin)
{
    const struct case_spec *spec = &fault->spec;
    if (rerun->suite.runners.count == 0)
        return text_format(
            "there is no device %s here that the engine can use; pick one with --device",
            text_or(spec->device, "?"));
    rerun->runner = rerun->suite.runners.items[0];
    if (!rerun->runner.parameters && rerun->request.is_trusting)
        rerun->runner.parameters = spec->parameters;
    if (!text_equal(rerun->runner.engine, spec->engine))
        return text_format("it is of the engine %s, not %s", text_or(spec->engine, "?"),
                           rerun->runner.engine);
    if (fault->kind == FAULT_MODEL && origin->workload_version != WORKLOAD_VERSION)
        return "its model is of another workload version";
    return fault->loop && !routine_find(fault->loop, &(struct error){0})
               ? "this treeprobe does not know its loop"
               : NULL;
}

bool rerun_open(struct rerun *rerun, const char *command, const struct request *asked,
                const struct fault *fault, const struct result *origin, struct error *error)
{
    *rerun = (struct rerun){.request = *asked};
    rerun->request.duration_s = 0;
    if (asked->is_trusting)
        adopt_variables(origin);
    suite_open(&rerun->suite, &rerun->request, command, NULL);
    if (!stage_probe(&rerun->suite, error))
        return false;
    if (fault->kind == FAULT_NONE || fault->kind == FAULT_LISTING) {
        rerun->obstacle =
            fault->kind == FAULT_NONE ? "it holds no fault that can be run again" : NULL;
        return true;
    }
    rerun->obstacle = choose_words(rerun, &fault->spec);
    if (!rerun->obstacle && stage_choose_runners(&rerun->suite, error))
        rerun->obstacle = choose_runner(rerun, fault, origin);
    return error->kind == ERROR_NONE;
}

void rerun_close(struct rerun *rerun)
{
    progress_end(&rerun->suite.progress);
    suite_close(&rerun->suite);
    free(rerun->rulings.items);
}

struct case_spec rerun_spec(const struct rerun *rerun, const struct fault *fault)
{
    struct case_spec spec = fault->spec;
    spec.device = rerun->runner.device;
    spec.library = rerun->runner.library;
    spec.is_plugin = rerun->runner.is_plugin;
    spec.parameters = rerun->runner.parameters;
    return spec;
}

/* Whether a figure is nearer to the bad one than to the good one, as a ratio. */
static void judge_figure(const struct fault *fault, const char *unit,
                         struct sighting_of_fault *seen)
{
    double lead = fabs(log(seen->figure / fault->good)) - fabs(log(seen->figure / fault->bad));
    seen->verdict = isnan(lead) ? FAULT_IS_UNCLEAR : lead > 0;
    seen->text = text_format("Here it is %s, against %s before the fault and %s with it.",
                             show_quantity(seen->figure, unit), show_quantity(fault->good, unit),
                             show_quantity(fault->bad, unit));
}

static void judge_status(const struct fault *fault, const struct status *status,
                         struct sighting_of_fault *seen)
{
    /* A failure is not a leak or a slowdown, and a skip counts only where a skip was the fault. */
    bool is_about_failing = fault->kind == FAULT_CASE || fault->kind == FAULT_CHECK;
    bool says_nothing = status->outcome == OUTCOME_SKIPPED
                            ? fault->outcome != OUTCOME_SKIPPED
                            : status->outcome != OUTCOME_OK && !is_about_failing;
    seen->status = *status;
    seen->verdict = says_nothing ? FAULT_IS_UNCLEAR : status->outcome != OUTCOME_OK;
    seen->text = status->outcome == OUTCOME_OK ? "It works." : fault_describe_status(status);
}

static bool rerun_case(struct rerun *rerun, const struct fault *fault,
                       struct sighting_of_fault *seen, struct error *error)
{
    struct case_spec spec = rerun_spec(rerun, fault);
    struct bench_case *item = bench_add_case(&rerun->suite.result, &spec, error);
    rerun->request.trainings = fault->kind == FAULT_SLOWDOWN ? 0 : 1;
    for (int i = 0;
         item && bench_is_waiting(item) && i < (fault->kind == FAULT_SLOWDOWN ? TIMED_SAMPLES : 1);
         i++)
        if (!bench_take_sample(&rerun->suite, &rerun->rulings, item, error))
            return false;
    if (!item)
        return false;
    judge_status(fault, &item->status, seen);
    if (item->status.outcome != OUTCOME_OK || fault->kind == FAULT_CASE)
        return true;
    seen->figure = fault->kind == FAULT_SLOWDOWN ? exp(timings_log_summary(item).mean) : item->loss;
    judge_figure(fault, fault->kind == FAULT_SLOWDOWN ? "s" : NULL, seen);
    if (fault->model_hash) {
        seen->verdict = !text_equal(item->used.model_hash, fault->model_hash);
        seen->text = text_format("The model hash is %s here, and was %s.",
                                 text_or(item->used.model_hash, "unknown"), fault->model_hash);
    }
    return true;
}

/* A section that crashes leaves a check under its own name, which is the last. */
static bool rerun_check(struct rerun *rerun, const struct fault *fault,
                        struct sighting_of_fault *seen, struct error *error)
{
    if (!suite_verify_section(&rerun->suite, rerun->runner.device, fault->section, error))
        return false;
    const struct check *found = NULL;
    LIST_EACH (check, &rerun->suite.result.checks)
        if (text_equal(check->id, fault->check) ||
            (!found && text_equal(check->id, fault->section)))
            found = check;
    bool was_whole_section = text_equal(fault->check, fault->section);
    judge_status(fault,
                 found ? &found->status
                       : &(struct status){was_whole_section ? OUTCOME_OK : OUTCOME_SKIPPED,
                                          "the check was not made", NULL, NULL},
                 seen);
    if (found && found->status.outcome == OUTCOME_OK && fault->kind == FAULT_SLOWDOWN) {
        seen->figure = found->value;
        judge_figure(fault, found->unit, seen);
    }
    return true;
}

/* Another driver may leak far less in the same place, and that is not this fault. */
static bool rerun_leak(struct rerun *rerun, const struct fault *fault,
                       struct sighting_of_fault *seen, struct error *error)
{
    struct case_spec spec = rerun_spec(rerun, fault);
    const char *name = fault->loop;
    rerun->request.loops = (text_list){&name, 1};
    rerun->request.cycles = fault->cycles;
    const struct leak *leak = check_for_leaks(&rerun->suite, &spec, error);
    rerun->request.loops = (text_list){0};
    if (!leak)
        return false;
    judge_status(fault, &leak->status, seen);
    const struct resource *resource = loop_resource(leak->loops.items, fault->resource);
    if (leak->status.outcome != OUTCOME_OK)
        return true;
    struct growth growth =
        resource ? resource->growth : (struct growth){GROWTH_INCONCLUSIVE, NAN, NAN, NAN, NAN, NAN};
    seen->figure = growth.per_cycle;
    seen->verdict = growth.per_cycle_high < fault->bad / 2 || growth.verdict <= GROWTH_RETAINED
                        ? FAULT_IS_ABSENT
                        : FAULT_IS_UNCLEAR;
    if (growth.per_cycle >= fault->bad / 2 && growth.verdict == GROWTH_LEAK)
        seen->verdict = FAULT_IS_THERE;
    seen->text = resource
                     ? fault_describe_growth(resource, leak->cycles)
                     : text_format("The resource %s cannot be measured here.", fault->resource);
    return true;
}

bool rerun_fault(struct rerun *rerun, const struct fault *fault, struct sighting_of_fault *seen,
                 struct error *error)
{
    const char *obstacle = rerun->obstacle;
    if (!obstacle && fault->spec.data_hash && !rerun->request.file.path)
        obstacle = "it needs the user's own table; give that with --data";
    *seen = (struct sighting_of_fault){
        FAULT_IS_UNCLEAR, text_format("It cannot be run: %s.", text_or(obstacle, "")), {0}, NAN};
    if (obstacle)
        return true;
    if (fault->kind == FAULT_LISTING) {
        *seen = (struct sighting_of_fault){FAULT_IS_ABSENT, "The devices are listed.", {0}, NAN};
        LIST_EACH (finding, &rerun->suite.result.findings)
            if (finding->severity == SEVERITY_FAULT)
                *seen = (struct sighting_of_fault){FAULT_IS_THERE, finding->message, {0}, NAN};
        return true;
    }
    rerun->request.file.objective =
        fault->spec.training.objective == OBJECTIVE_BINARY ? CHOOSE_BINARY : CHOOSE_REGRESSION;
    if (!rerun->suite.progress.stage)
        progress_begin(&rerun->suite.progress, rerun->suite.result.command, 0, 1);
    struct case_spec spec = rerun_spec(rerun, fault);
    progress_step(&rerun->suite.progress,
                  fault->uses_engine
                      ? case_title(&spec)
                      : text_format("%s: %s", spec.device,
                                    text_or(fault->section, text_or(fault->loop, "?"))),
                  0);
    if (fault->section)
        return rerun_check(rerun, fault, seen, error);
    return (fault->kind == FAULT_LEAK ? rerun_leak : rerun_case)(rerun, fault, seen, error);
}
