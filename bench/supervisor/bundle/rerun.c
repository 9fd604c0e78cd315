#include "bench/supervisor/bundle/rerun.h"

#include "base/os/file.h"
#include "base/text.h"
#include "base/units.h"
#include "bench/engines/engine.h"
#include "bench/supervisor/bundle/privacy.h"
#include "bench/supervisor/leak/check.h"
#include "bench/supervisor/machine/stages.h"
#include "bench/supervisor/suite/table.h"
#include "bench/supervisor/timing/sample.h"
#include "bench/supervisor/verify/stage.h"
#include "probes/host/host.h"
#include "reports/analysis/timings.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>

enum { TIMED_SAMPLES = 6 };

/* A variable that is set here stays as it is. */
static void adopt_variables(const struct result *origin, struct environment *environment,
                            struct error *error)
{
    const char *prefix = "variable.";
    LIST_EACH (fact, &origin->environment) {
        if (!text_starts_with(fact->key, prefix) || !fact->text || privacy_has_changed(fact->text))
            continue;
        const char *name = fact->key + strlen(prefix);
        if (host_variable_is_recorded(name) && !strchr(name, '=') &&
            !environment_get(environment, name))
            environment_set(environment, name, fact->text, error);
    }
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
    if (spec->engine_parameters && !request->engine_parameters.count && !request->is_trusting)
        return text_format("it passes \"%s\" to the engine, and parameters can name files; give "
                           "them with --param, or give --trust",
                           spec->engine_parameters);
    if (!has_engine)
        request->engines = (text_list){.items = &rerun->engine_word, .count = 1};
    if (!request->devices.count)
        request->devices = (text_list){.items = &rerun->device_word, .count = 1};
    return NULL;
}

static const char *choose_backend(struct rerun *rerun, const struct fault *fault,
                                  const struct result *origin)
{
    const struct case_spec *spec = &fault->spec;
    if (rerun->suite.backends.count == 0)
        return text_format(
            "there is no device %s here that the engine can use; pick one with --device",
            text_or(spec->device, "?"));
    rerun->backend = rerun->suite.backends.items[0];
    if (!rerun->backend.engine_parameters && rerun->request.is_trusting)
        rerun->backend.engine_parameters = spec->engine_parameters;
    if (!text_equal(rerun->backend.engine, spec->engine))
        return text_format("it is of the engine %s, not %s", text_or(spec->engine, "?"),
                           rerun->backend.engine);
    if (fault->kind == FAULT_MODEL && origin->workload_version != WORKLOAD_VERSION)
        return "its model is of another workload version";
    return NULL;
}

bool rerun_open(struct rerun *rerun, const char *command, const struct request *asked,
                struct error *error)
{
    *rerun = (struct rerun){.request = *asked};
    rerun->request.duration_s = 0;
    return suite_open(&rerun->suite, &rerun->request, command, NULL, error);
}

bool rerun_prepare(struct rerun *rerun, const struct fault *fault, const struct result *origin,
                   struct error *error)
{
    if (rerun->request.is_trusting)
        adopt_variables(origin, &rerun->suite.environment, error);
    if (!stage_probe(&rerun->suite, error))
        return false;
    if (fault->kind == FAULT_NONE || fault->kind == FAULT_LISTING) {
        rerun->obstacle =
            fault->kind == FAULT_NONE ? "it holds no fault that can be run again" : NULL;
        return true;
    }
    rerun->obstacle = choose_words(rerun, &fault->spec);
    if (!rerun->obstacle && stage_choose_backends(&rerun->suite, error))
        rerun->obstacle = choose_backend(rerun, fault, origin);
    return error->kind == ERROR_NONE;
}

void rerun_close(struct rerun *rerun)
{
    progress_end(&rerun->suite.progress);
    suite_close(&rerun->suite);
    free(rerun->expected_models.items);
}

struct case_spec rerun_spec(const struct rerun *rerun, const struct fault *fault)
{
    struct case_spec spec = fault->spec;
    spec.device = rerun->backend.device;
    spec.library = rerun->backend.library;
    spec.is_plugin = rerun->backend.is_plugin;
    spec.engine_parameters = rerun->backend.engine_parameters;
    return spec;
}

static enum rerun_verdict verdict_of(bool is_there)
{
    return is_there ? FAULT_IS_THERE : FAULT_IS_ABSENT;
}

/* Whether a figure is nearer to the bad one than to the good one, as a ratio. */
static void judge_figure(const struct fault *fault, const char *unit, struct rerun_outcome *seen)
{
    double lead = fabs(log(seen->figure / fault->good)) - fabs(log(seen->figure / fault->bad));
    seen->verdict = isnan(lead) ? FAULT_IS_UNCLEAR : verdict_of(lead > 0);
    seen->text = text_format("Here it is %s, against %s before the fault and %s with it.",
                             show_quantity(seen->figure, unit), show_quantity(fault->good, unit),
                             show_quantity(fault->bad, unit));
}

static void judge_status(const struct fault *fault, const struct status *status,
                         struct rerun_outcome *seen)
{
    /* A failure is not a leak or a slowdown, and a skip counts only where a skip was the fault. */
    bool is_about_failing = fault->kind == FAULT_CASE || fault->kind == FAULT_CHECK;
    bool says_nothing = status->outcome == OUTCOME_SKIPPED
                            ? fault->outcome != OUTCOME_SKIPPED
                            : status->outcome != OUTCOME_OK && !is_about_failing;
    seen->status = *status;
    seen->verdict = says_nothing ? FAULT_IS_UNCLEAR : verdict_of(status->outcome != OUTCOME_OK);
    seen->text = status->outcome == OUTCOME_OK ? "It works." : fault_describe_status(status);
}

static bool rerun_case(struct rerun *rerun, const struct fault *fault, struct rerun_outcome *seen,
                       struct error *error)
{
    struct case_spec spec = rerun_spec(rerun, fault);
    struct bench_case *item = bench_add_case(&rerun->suite.result, &spec, memory_room(""), error);
    if (!item)
        return false;
    bool is_timed = fault->kind == FAULT_SLOWDOWN;
    rerun->request.trainings = is_timed ? 0 : 1;
    for (int left = is_timed ? TIMED_SAMPLES : 1; left > 0 && bench_is_waiting(item); left--)
        if (!bench_take_sample(&rerun->suite, &rerun->expected_models, item, error))
            return false;
    judge_status(fault, &item->status, seen);
    if (item->status.outcome != OUTCOME_OK || fault->kind == FAULT_CASE)
        return true;
    seen->figure = fault->kind == FAULT_SLOWDOWN ? exp(timings_log_summary(item).mean) : item->loss;
    judge_figure(fault, fault->kind == FAULT_SLOWDOWN ? "s" : NULL, seen);
    if (fault->model_hash) {
        seen->verdict = verdict_of(!text_equal(item->used.model_hash, fault->model_hash));
        seen->text = text_format("The model hash is %s here, and was %s.",
                                 text_or(item->used.model_hash, "unknown"), fault->model_hash);
    }
    return true;
}

/* A section that crashes leaves a check under its own name, which is the last. */
static bool rerun_check(struct rerun *rerun, const struct fault *fault, struct rerun_outcome *seen,
                        struct error *error)
{
    if (!suite_verify_section(&rerun->suite, rerun->backend.device, fault->section, error))
        return false;
    const struct check *found = NULL;
    LIST_EACH (check, &rerun->suite.result.checks)
        if (text_equal(check->id, fault->check) ||
            (!found && text_equal(check->id, fault->section)))
            found = check;
    bool was_whole_section = text_equal(fault->check, fault->section);
    struct status unmade =
        was_whole_section ? (struct status){0} : status_skipped("the check was not made");
    judge_status(fault, found ? &found->status : &unmade, seen);
    if (found && found->status.outcome == OUTCOME_OK && fault->kind == FAULT_SLOWDOWN) {
        seen->figure = found->value;
        judge_figure(fault, found->unit, seen);
    }
    return true;
}

/* Another driver may leak far less in the same place, and that is not this fault. */
static bool rerun_leak(struct rerun *rerun, const struct fault *fault, struct rerun_outcome *seen,
                       struct error *error)
{
    struct case_spec spec = rerun_spec(rerun, fault);
    const char *name = loop_name(fault->loop);
    rerun->request.loops = (text_list){.items = &name, .count = 1};
    rerun->request.cycles = fault->cycles;
    const struct leak *leak = check_for_leaks(&rerun->suite, &spec, error);
    rerun->request.loops = (text_list){0};
    if (!leak)
        return false;
    judge_status(fault, &leak->status, seen);
    const struct resource *resource = loop_resource(leak->loops.items, fault->resource);
    if (leak->status.outcome != OUTCOME_OK)
        return true;
    struct growth growth = resource ? resource->growth
                                    : (struct growth){.verdict = GROWTH_INCONCLUSIVE,
                                                      .per_cycle = NAN,
                                                      .per_cycle_low = NAN,
                                                      .per_cycle_high = NAN,
                                                      .detection_floor = NAN,
                                                      .warmup_cycles = NAN};
    seen->figure = growth.per_cycle;
    seen->verdict = growth.per_cycle_high < fault->bad / 2 || growth.verdict <= GROWTH_RETAINED
                        ? FAULT_IS_ABSENT
                        : FAULT_IS_UNCLEAR;
    if (growth.per_cycle >= fault->bad / 2 && growth.verdict == GROWTH_LEAK)
        seen->verdict = FAULT_IS_THERE;
    seen->text = resource ? fault_describe_growth(resource, leak->cycles)
                          : text_format("The resource %s cannot be measured here.",
                                        resource_name(fault->resource));
    return true;
}

/* It is read when it is first needed, since generated data may do. */
static bool read_table(struct rerun *rerun, const struct case_spec *spec, struct error *error)
{
    const struct data_summary *data = &rerun->suite.result.data;
    if (!data->hash &&
        !suite_read_table(&rerun->suite, objective_choice_of(spec->training.objective), error))
        return false;
    return (text_equal(data->hash, spec->data_hash) && data->training_rows >= spec->rows &&
            data->columns == spec->columns && data->classes == spec->training.classes) ||
           FAIL(error, ERROR_USAGE,
                "%s is not the table that the fault was found on, or it is read with other flags",
                rerun->request.table_path);
}

bool rerun_fault(struct rerun *rerun, const struct fault *fault, struct rerun_outcome *seen,
                 struct error *error)
{
    const char *obstacle = rerun->obstacle;
    if (!obstacle && fault->spec.data_hash && !rerun->request.table_path)
        obstacle = "it needs the user's own table; give that with --data";
    *seen =
        (struct rerun_outcome){.verdict = FAULT_IS_UNCLEAR,
                               .text = text_format("It cannot be run: %s.", text_or(obstacle, "")),
                               .status = {0},
                               .figure = NAN};
    if (obstacle)
        return true;
    if (fault->kind == FAULT_LISTING) {
        *seen = (struct rerun_outcome){.verdict = FAULT_IS_ABSENT,
                                       .text = "The devices are listed.",
                                       .status = {0},
                                       .figure = NAN};
        LIST_EACH (finding, &rerun->suite.result.findings)
            if (finding->severity == SEVERITY_FAULT)
                *seen = (struct rerun_outcome){.verdict = FAULT_IS_THERE,
                                               .text = finding->message,
                                               .status = {0},
                                               .figure = NAN};
        return true;
    }
    if (fault->spec.data_hash && !read_table(rerun, &fault->spec, error))
        return false;
    if (!rerun->suite.progress.stage)
        progress_begin(&rerun->suite.progress, rerun->suite.result.command, 0, 1);
    struct case_spec spec = rerun_spec(rerun, fault);
    progress_step(&rerun->suite.progress,
                  fault->uses_engine ? case_title(&spec)
                                     : text_format("%s: %s", spec.device,
                                                   text_or(fault->section, loop_name(fault->loop))),
                  0);
    if (fault->section)
        return rerun_check(rerun, fault, seen, error);
    if (fault->kind == FAULT_LEAK)
        return rerun_leak(rerun, fault, seen, error);
    return rerun_case(rerun, fault, seen, error);
}
