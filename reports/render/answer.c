/* The answer of each kind of result is one row of a table. */
#include "reports/render/answer.h"

#include "base/units.h"
#include "reports/compare/answer.h"
#include "reports/compare/calm.h"
#include "reports/compare/tally.h"
#include "reports/render/fleet.h"
#include "reports/render/scores.h"
#include "reports/result/call.h"

#include <math.h>
#include <stdlib.h>

void answer_add(struct answer *answer, const char *label, const char *text, struct error *error)
{
    struct answer_row *row = text ? LIST_ADD(&answer->rows, error) : NULL;
    if (row)
        *row = (struct answer_row){.label = label, .text = text};
}

void answer_add_essential(struct answer *answer, const char *label, const char *text,
                          struct error *error)
{
    size_t index = answer->rows.count;
    answer_add(answer, label, text, error);
    if (index < answer->rows.count)
        answer->rows.items[index].is_essential = true;
}

const char *answer_list(text_list *names)
{
    enum { MOST_NAMES = 4 };
    size_t shown = names->count > MOST_NAMES ? MOST_NAMES - 1 : names->count;
    const char *list = NULL;
    for (size_t i = 0; i < shown; i++)
        list =
            text_join(list, i + 1 == names->count ? " and " : ", ", text_or(names->items[i], "?"));
    if (shown < names->count)
        list = text_format("%s and %zu more", list, names->count - shown);
    free(names->items);
    *names = (text_list){0};
    return list;
}

static void add_explanations(struct answer *answer, const struct result *result,
                             struct error *error)
{
    LIST_EACH (explanation, &result->explanations)
        answer_add(answer, NULL, explanation->text, error);
}

static void write_run(struct answer *answer, const struct result *result, struct error *error)
{
    const char *devices = answer_working_devices(result, error);
    const char *untested = answer_untested(result, error);
    answer->headline = "No device was shown to train correctly";
    if (devices)
        answer->headline =
            text_format("%s on %s%s", result->cases.count ? "Training works" : "The checks pass",
                        devices, untested ? ", but some things were not tested" : "");
    answer->hides_notes = true;
    answer_devices(answer, result, error);
    answer_crossovers(answer, result, error);
    answer_threads(answer, result, error);
    answer_leaks(answer, result, error);
    answer_libraries(answer, result, error);
    answer_add_essential(answer, "Not tested", untested, error);
}

static void write_probe(struct answer *answer, const struct result *result, struct error *error)
{
    size_t gpus = 0;
    LIST_EACH (device, &result->devices)
        gpus += device->type == DEVICE_GPU;
    answer->headline = "OpenCL lists no device, so only native CPU threads can be tested";
    if (result->devices.count)
        answer->headline = text_format(
            "OpenCL lists %s, %s", show_plural((double)result->devices.count, "device"),
            gpus ? text_format("with %s", show_plural((double)gpus, "GPU")) : "and no GPU");
    sheets_for_overview(result, &answer->sheets, error);
    answer_imports(answer, result, error);
}

static void write_verify(struct answer *answer, const struct result *result, struct error *error)
{
    const char *devices = answer_working_devices(result, error);
    answer->headline =
        devices ? text_format("The checks pass on %s", devices) : "No device passed its checks";
    answer->hides_notes = true;
    answer_devices(answer, result, error);
    answer_add_essential(answer, "Not tested", "training speed, leaks and outside libraries.",
                         error);
}

static void write_bench(struct answer *answer, const struct result *result, struct error *error)
{
    answer->headline = text_or(answer_fastest(result), "Nothing was timed");
    answer_choices(answer, result, error);
    answer_crossovers(answer, result, error);
    if (result->recommendations.count == 0)
        answer_threads(answer, result, error);
    answer_table(answer, result, error);
    answer_samples(answer, result, error);
    answer_add_essential(answer, "Not tested", "leaks, and the limits that the devices state.",
                         error);
}

static void write_leak(struct answer *answer, const struct result *result, struct error *error)
{
    text_list clean = {0};
    LIST_EACH (leak, &result->leaks)
        if (leak->status.outcome == OUTCOME_OK && leak->verdict < GROWTH_INCONCLUSIVE)
            text_list_add_once(&clean, case_backend(&leak->spec), error);
    const char *names = answer_list(&clean);
    const char *finding = answer_leaks_cover_training(result) ? "Training does not leak"
                                                              : "The chosen loops do not leak";
    answer->headline = names ? text_format("%s with %s", finding, names) : "No verdict on leaks";
    sheets_for_leak_figures(result, &answer->sheets, error);
    answer_leaks(answer, result, error);
    answer_origins(answer, result, error);
    answer_add_essential(answer, "Not tested", answer_leaks_untested(result, error), error);
}

static void write_call_bench(struct answer *answer, const struct result *result,
                             struct error *error)
{
    answer->headline = "Nothing was timed";
    sheets_for_times(result, &answer->sheets, error);
    answer_call_time(answer, result, error);
    if (answer->rows.count == 0)
        answer_python(answer, result, error);
    answer_add_essential(answer, "Not tested", "leaks, and whether its results are right.", error);
}

static void write_call_leak(struct answer *answer, const struct result *result, struct error *error)
{
    write_leak(answer, result, error);
    const struct leak *leak = result->leaks.items;
    if (leak && leak->status.outcome == OUTCOME_OK && leak->verdict < GROWTH_INCONCLUSIVE)
        answer->headline = text_format("%s does not leak", leak->spec.call_name);
    if (leak && leak->verdict == GROWTH_LEAK && call_is_test(leak->spec.call_name))
        answer_add(answer, "Fixtures",
                   "Those of function scope are set up for each call, so their leaks count too.",
                   error);
    answer_python(answer, result, error);
}

static void write_call_check(struct answer *answer, const struct result *result,
                             struct error *error)
{
    answer->headline = text_format("%s was not timed", answer_called_function(result)->call_name);
    answer->hides_notes = true;
    answer_call_time(answer, result, error);
    answer_leaks(answer, result, error);
    answer_own_answers(answer, result, error);
    if (!result->answers.not_tested)
        answer_add_essential(answer, "Not tested", "whether its results are right.", error);
}

static void write_replay(struct answer *answer, const struct result *result, struct error *error)
{
    static const struct {
        enum finding_id id;
        const char *headline;
    } verdicts[] = {
        {FINDING_REPRODUCED, "The bundle's fault shows on this machine too."},
        {FINDING_NOT_REPRODUCED, "The bundle's fault does not show on this machine."},
        {FINDING_CANNOT_REPLAY, "The bundle's fault cannot be judged on this machine."},
    };
    answer->headline = "The bundle's fault was not run.";
    LIST_EACH (finding, &result->findings)
        for (size_t i = 0; i < COUNT_OF(verdicts); i++)
            if (finding->id == verdicts[i].id)
                answer->headline = verdicts[i].headline;
    sheets_for_first_changes(result, &answer->sheets, error);
    answer_add_essential(answer, "Not tested", "anything but the bundle's own case.", error);
}

static void write_result_set(struct answer *answer, const struct result *result,
                             struct error *error)
{
    answer->headline = text_format("%zu results are shown side by side", result->inputs.count);
    if (scores_are_shown(result))
        answer_scores(answer, result, error);
    sheets_for_speeds(result, &answer->sheets, error);
    add_explanations(answer, result, error);
    if (!scores_are_shown(result))
        answer_add_essential(answer, NULL, "These figures describe the runs, and are not verdicts.",
                             error);
}

static bool lacks_controls_of_newest(const struct result *check)
{
    return isnan(calm_control_of_run(check->inputs.items)) &&
           !isnan(calm_control_of_run(result_newest(check)));
}

/* Noise is no fault, but it does not clear a case which looks slower. */
static const char *step_without_finding(const struct result *result)
{
    if (result->kind == RESULT_CHECK && tally_of(result).look_slower > 0)
        return CHECK_AGAIN_ADVICE;
    if (result->kind == RESULT_CHECK && lacks_controls_of_newest(result))
        return "The baseline is from an earlier release. For sharper and quicker checks, record a "
               "new one with `treeprobe check --accept`.";
    return "Nothing needs to be done.";
}

static void write_comparison(struct answer *answer, const struct result *result,
                             struct error *error)
{
    text_list grounds = {0};
    answer->headline = comparison_headline(result, &answer->severity);
    answer_sides(answer, result, error);
    answer_gains(answer, result, error);
    answer_own_answers(answer, result, error);
    answer_test_limits(answer, result, error);
    comparison_grounds(result, &grounds, error);
    LIST_EACH (sentence, &grounds)
        answer_add(answer, NULL, *sentence, error);
    free(grounds.items);
    sheets_for_changed_rows(result, &answer->sheets, error);
    if (answer->severity == SEVERITY_NOTE && !result->partial)
        answer->next_step = step_without_finding(result);
}

struct answer_type {
    answer_writer *write;
    const char *next_step;
    bool has_own_verdict; /* otherwise its headline lacks a full stop, and gives way to a fault */
    bool is_judged_as_it_goes; /* so a partial result has its findings, and the usual headline */
};

#define LOOP_LONGER "To find a smaller leak, loop for longer: add `--duration 10m`."

/* clang-format off */
static const struct answer_type answer_types[] = {
    [RESULT_OTHER] = {.write = write_run},
    [RESULT_RUN] = {.write = write_run,
        .next_step = "Run `treeprobe check` before and after an update, to see what it did."},
    [RESULT_PROBE] = {.write = write_probe,
        .next_step = "To test these devices, run `treeprobe run --quick`."},
    [RESULT_VERIFY] = {.write = write_verify,
        .next_step = "To time training, run `treeprobe bench`."},
    [RESULT_BURN_IN] = {.write = answer_burn_in, .is_judged_as_it_goes = true,
        .next_step = "To check the devices' limits and peaks, run `treeprobe verify`."},
    [RESULT_BENCH] = {.write = write_bench,
        .next_step = "To find out whether a setting makes a difference, run `treeprobe ab`."},
    [RESULT_LEAK] = {.write = write_leak, .next_step = LOOP_LONGER},
    [RESULT_WATCH] = {.write = answer_watch,
        .next_step = "To find the best device and thread count, run `treeprobe bench`."},
    [RESULT_REPLAY] = {.write = write_replay, .has_own_verdict = true},
    [RESULT_CHECK_RUN] = {.write = write_run},
    [RESULT_CHECK] = {.write = write_comparison, .has_own_verdict = true},
    [RESULT_COMPARISON] = {.write = write_comparison, .has_own_verdict = true},
    [RESULT_AB] = {.write = write_comparison, .has_own_verdict = true},
    [RESULT_BISECTION] = {.write = answer_bisection, .has_own_verdict = true},
    [RESULT_SET] = {.write = write_result_set,
        .next_step = "For a verdict on two of them, run `treeprobe compare BEFORE.json AFTER.json`."},
    [RESULT_FLEET] = {.write = answer_fleet, .has_own_verdict = true},
};

/* With --call, these take the place of those above. */
static const struct answer_type call_types[COUNT_OF(answer_types)] = {
    [RESULT_BENCH] = {.write = write_call_bench,
        .next_step = "To compare two environments, run `treeprobe ab` with this --call."},
    [RESULT_LEAK] = {.write = write_call_leak, .next_step = LOOP_LONGER},
    [RESULT_CHECK_RUN] = {.write = write_call_check},
};
/* clang-format on */

static const struct answer_type *type_of(const struct result *result)
{
    if (result_types[result->kind].compares_sides && !result_is_comparison(result))
        return &answer_types[RESULT_OTHER];
    if (answer_called_function(result) && call_types[result->kind].write)
        return &call_types[result->kind];
    return &answer_types[result->kind];
}

static enum severity severity_of(const struct result *result)
{
    bool has_failed = finding_count(&result->findings, SEVERITY_FAULT) > 0;
    /* A partial result has no findings yet for the cases that failed. */
    LIST_EACH (item, &result->cases)
        has_failed |= result->partial && status_failed(&item->status);
    LIST_EACH (leak, &result->leaks)
        has_failed |= result->partial && leak->verdict == GROWTH_LEAK;
    if (has_failed)
        return SEVERITY_FAULT;
    bool has_warning = finding_count(&result->findings, SEVERITY_WARNING) > 0;
    return has_warning || result->unanswered ? SEVERITY_WARNING : SEVERITY_NOTE;
}

/* Such as "2 faults (leak and crash)"; or NULL. */
static const char *tally(const struct result *result, enum severity severity, struct error *error)
{
    text_list ids = {0};
    LIST_EACH (finding, &result->findings)
        if (finding->severity == severity)
            text_list_add_once(&ids, finding_name(finding), error);
    const char *names = answer_list(&ids);
    double count = (double)finding_count(&result->findings, severity);
    return names ? text_format("%s (%s)", show_plural(count, severity_names[severity]), names)
                 : NULL;
}

/* What is wrong or missing comes before what went well. */
static const char *graded_headline(const struct result *result, const char *finding_free,
                                   struct error *error)
{
    const char *faults = tally(result, SEVERITY_FAULT, error);
    const char *warnings = tally(result, SEVERITY_WARNING, error);
    if (faults && warnings)
        return text_format("Found %s and %s.", faults, warnings);
    if (faults)
        return text_format("Found %s.", faults);
    const char *opening = warnings ? text_format("Found %s.", warnings) : NULL;
    if (result->unanswered)
        opening = text_join("Some of what you asked for could not be measured.",
                            warnings ? " " : "", text_or(opening, ""));
    return text_join(opening, " ", text_format("%s.", finding_free));
}

static bool has_advice(const struct result *result, enum severity severity)
{
    LIST_EACH (finding, &result->findings)
        if (finding->severity == severity && !text_is_empty(finding->advice))
            return true;
    return false;
}

/* Nobody could have let such a run finish, or had to. */
static bool was_stopped_for_a_fault(const struct result *result)
{
    return result->burn_ins.count || result->troubled_threads.count;
}

static const char *next_step_of(const struct result *result, const struct answer *answer,
                                const char *usual)
{
    if (result->partial && !(was_stopped_for_a_fault(result) && answer->severity == SEVERITY_FAULT))
        return "Run the command again, and let it finish.";
    if (result->kind == RESULT_FLEET)
        return answer->next_step;
    if (answer->severity > SEVERITY_NOTE && has_advice(result, answer->severity))
        return NULL;
    if (answer->severity == SEVERITY_FAULT && result->kind != RESULT_REPLAY)
        return "To pack a fault for its vendor, save the result with -o, and run "
               "`treeprobe bundle RESULT.json -o fault.tar.gz`.";
    return text_or(answer->next_step, usual);
}

struct answer answer_of(const struct result *result, struct error *error)
{
    const struct answer_type *type = type_of(result);
    struct answer answer = {.severity = severity_of(result)};
    type->write(&answer, result, error);
    sheets_for_troubles(result, true, &answer.sheets, error);
    if (result->partial && (type->is_judged_as_it_goes || result->troubled_threads.count)) {
        answer.headline = text_format("The run was cut short. %s",
                                      graded_headline(result, answer.headline, error));
        answer.severity = MAX_OF(answer.severity, SEVERITY_WARNING);
    } else if (result->partial) {
        answer.headline = text_format("This result is partial: the run did not finish. It had "
                                      "found %s so far.",
                                      answer.severity == SEVERITY_FAULT ? "a fault" : "no fault");
        answer.severity = MAX_OF(answer.severity, SEVERITY_WARNING);
    } else if (!type->has_own_verdict) {
        answer.headline = graded_headline(result, answer.headline, error);
    }
    answer.next_step = next_step_of(result, &answer, type->next_step);
    answer_cause(&answer, result);
    return answer;
}

void answer_free(struct answer *answer)
{
    free(answer->rows.items);
    sheets_free(&answer->sheets);
}

const char *answer_machine(const struct result *result)
{
    if (result->inputs.count && !result_is_comparison(result))
        return NULL;
    return text_or(result_newest(result)->machine, result->machine);
}
