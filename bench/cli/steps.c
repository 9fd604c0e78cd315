#include "bench/cli/steps.h"

#include "base/os/file.h"
#include "base/os/self.h"
#include "bench/cli/options.h"
#include "bench/cli/pairs.h"
#include "bench/supervisor/bundle/rerun.h"
#include "bench/supervisor/suite/interpreter.h"
#include "reports/analysis/findings.h"
#include "reports/render/wrap.h"

#include <ctype.h>
#include <float.h>
#include <stdlib.h>
#include <string.h>

enum {
    TIMED = FOR_BENCH | FOR_AB,
    WITH_A_VERDICT = TIMED | FOR_LEAK | FOR_VERIFY | FOR_REPLAY | FOR_RUN | FOR_PROBE,
};

/* So many steps that are refused before any has run show that the mistake is in the command. */
enum { MOST_REFUSALS = 2 };

/* Pairs of `bench` are taken as `ab` takes them, so it has the options of `ab`. */
static bool parse(const struct command *command, const char *const *arguments,
                  struct request *request, struct error *error)
{
    struct command as_run = *command;
    if (command->bit & TIMED)
        as_run.bit = FOR_AB;
    return options_parse(&as_run, arguments, request, error);
}

bool steps_parse_command(const struct request *outer, const struct command **command,
                         struct request *request, struct error *error)
{
    *request = (struct request){0};
    *command = command_find(*outer->command);
    if (!*command || !((*command)->bit & WITH_A_VERDICT))
        return FAIL(error, ERROR_USAGE,
                    "after --, bisect needs one of the commands leak, bench, verify, replay, run, "
                    "probe or ab, such as `-- leak --call serve.py:score`. "
                    "For a program of your own, write `-- ab -- python train.py`");
    if (!parse(*command, outer->command + 1, request, error))
        return false;
    if (request->side_a || request->side_b)
        return FAIL(error, ERROR_USAGE, "the steps are the sides, so leave out --a and --b");
    return !request->is_for_git_bisect ||
           FAIL(error, ERROR_USAGE, "--git-bisect is for bisect itself, so give it before --");
}

bool steps_are_timed(const struct steps *steps)
{
    return steps->command->bit & TIMED;
}

/* `arguments` and `request` need to be freed in any case. */
static bool parse_for_step(const struct steps *steps, const struct step *step, text_list *arguments,
                           struct request *request, struct error *error)
{
    *request = (struct request){0};
    return side_merge_arguments(&step->side, steps->request.arguments, arguments, error) &&
           parse(steps->command, arguments->items, request, error) &&
           options_fit_together(request, error);
}

static struct step *add_step(struct steps *steps, const char *name, struct error *error)
{
    struct step *step = LIST_ADD(&steps->all, error);
    if (!step)
        return NULL;
    step->tried = (struct tried_step){.number = steps->all.count, .name = name, .ratio = NAN};
    step->side.flag = text_format("step %zu", steps->all.count);
    result_init(&step->result);
    return step;
}

static bool check_step(const struct steps *steps, const struct step *step, struct error *error)
{
    text_list arguments = {0};
    struct request request = {0};
    struct error cause = {0};
    bool ok = options_suit_a_side(&step->side.own_flags, &cause) &&
              parse_for_step(steps, step, &arguments, &request, &cause);
    request_free(&request);
    free(arguments.items);
    const char *whose = step->side.own_flags.count ? text_format("%s: ", step->side.flag) : "";
    return ok || FAIL(error, cause.kind, "%s%s", whose, cause.message);
}

static bool read_steps(struct steps *steps, struct error *error)
{
    const struct request *request = steps->suite->request;
    if (request->steps.count && request->releases.count)
        return FAIL(error, ERROR_USAGE, "give --step or --pip, not both");
    LIST_EACH (text, &request->steps) {
        struct step *step = add_step(steps, *text, error);
        if (!step || !side_read(steps->suite, step->side.flag, *text, &step->side, error))
            return false;
    }
    text_list requirements = {0};
    LIST_EACH (text, &request->releases)
        pip_read_requirements(*text, &requirements, error);
    LIST_EACH (requirement, &requirements)
        add_step(steps, *requirement, error);
    free(requirements.items);
    if (steps->all.count < 2)
        error_set(error, ERROR_USAGE,
                  "bisect needs two steps or more, with the oldest first: --pip NAME==V1,V2,... or "
                  "--step SIDE --step SIDE ...");
    return error->kind == ERROR_NONE;
}

/* A program that the user names has its own interpreter. */
static const char *interpreter_of(const struct steps *steps)
{
    const char *program = *steps->request.command;
    if (program && text_starts_with(path_name(program), "python"))
        return program;
    return text_or(steps->request.python, suite_python(steps->suite));
}

static bool open_pip(struct steps *steps, struct error *error)
{
    if (!pip_open(&steps->pip, interpreter_of(steps), &steps->suite->environment, error))
        return false;
    const char *command = NULL;
    LIST_EACH (word, &steps->pip.command)
        command = text_join(command, " ", *word);
    wrap_write(stderr,
               text_format("`%s` will download each version that is tried, and install it "
                           "into the scratch folder %s. That folder is removed at the end, and "
                           "your environment is not changed.",
                           command, steps->pip.scratch),
               (struct wrap){.has_commands = true});
    return true;
}

bool steps_open(struct steps *steps, struct suite *suite, struct error *error)
{
    *steps = (struct steps){.suite = suite};
    if (!steps_parse_command(suite->request, &steps->command, &steps->request, error) ||
        !read_steps(steps, error))
        return false;
    LIST_EACH (step, &steps->all)
        if (!check_step(steps, step, error))
            return false;
    return suite->request->releases.count == 0 || open_pip(steps, error);
}

void steps_close(struct steps *steps)
{
    LIST_EACH (step, &steps->all) {
        side_free(&step->side);
        result_free(&step->result);
    }
    free(steps->all.items);
    request_free(&steps->request);
    pip_close(&steps->pip);
}

static void announce(const struct steps *steps, const struct step *step, const char *action)
{
    wrap_write(stderr,
               text_format("%s step %zu of %zu: %s", action, step->tried.number, steps->all.count,
                           text_or(step->tried.name, "''")),
               (struct wrap){.most_lines = 1});
}

static bool install(struct steps *steps, struct step *step, struct error *error)
{
    if (!steps->pip.scratch || step->release)
        return true;
    announce(steps, step, "Installing");
    const struct environment *environment = &steps->suite->environment;
    step->release = pip_install(&steps->pip, step->tried.name, environment, error);
    if (step->release)
        pip_add_variables(&steps->pip, step->release, environment, &step->side.variables, error);
    return error->kind == ERROR_NONE;
}

void step_uninstall(struct step *step)
{
    scratch_remove(step->release);
}

static void take_result(struct result *into, struct result *from)
{
    result_free(into);
    *into = *from;
    result_init(from);
}

static bool run_stages(const struct command *command, const struct request *request,
                       struct step *step, struct error *error)
{
    struct suite suite;
    bool ok = suite_open(&suite, request, command->name, NULL, error) &&
              side_apply(&step->side, &suite.environment, error);
    for (suite_stage *const *stage = command->stages; ok && *stage; stage++)
        ok = (*stage)(&suite, error);
    progress_end(&suite.progress);
    ok = ok && suite_finish(&suite, error);
    take_result(&step->result, &suite.result);
    suite_close(&suite);
    return ok;
}

/* The step's own result is side B. `comparison` keeps side A and the verdicts. */
static bool run_pairs(const struct request *request, const struct step *first, struct step *step,
                      struct result *comparison, struct error *error)
{
    struct suite suite;
    bool ok = suite_open(&suite, request, "ab", NULL, error) &&
              pairs_compare(&suite, &first->side, &step->side, error);
    if (ok) {
        take_result(&step->result, &suite.result.inputs.items[1]);
        take_result(comparison, &suite.result);
    }
    suite_close(&suite);
    return ok;
}

/* One pair against itself shows whether it works, and plans its cases as later pairs will. */
static bool run_one_pair(const struct steps *steps, struct step *step, struct error *error)
{
    struct request request = steps->request;
    request.repeats = 1;
    request.duration_s = DBL_MIN;
    struct result comparison;
    result_init(&comparison);
    bool ok = run_pairs(&request, step, step, &comparison, error);
    result_free(&comparison);
    return ok;
}

static bool run_alone(const struct steps *steps, struct step *step, struct error *error)
{
    if (steps_are_timed(steps))
        return run_one_pair(steps, step, error);
    text_list arguments = {0};
    struct request request;
    bool ok = parse_for_step(steps, step, &arguments, &request, error);
    if (ok && steps->command->bit == FOR_REPLAY)
        ok = replay_bundle(&request, &step->side, &step->result, error);
    else if (ok)
        ok = run_stages(steps->command, &request, step, error);
    request_free(&request);
    free(arguments.items);
    return ok;
}

static void add_versions(struct suite *suite, const struct result *result,
                         const struct case_spec *spec, text_list *versions, struct error *error)
{
    const char *version = suite_engine_version(suite, spec, error);
    const struct device *device = result_device(result, spec->device);
    if (version && isdigit((unsigned char)*version))
        text_list_add_once(versions, text_format("%s %s", spec->engine, version), error);
    if (device && device->driver_version)
        text_list_add_once(versions, text_format("driver %s", device->driver_version), error);
}

/* A library that fails or only loops does not give its version, so it is asked. */
static const char *describe_software(const struct steps *steps, const struct step *step,
                                     struct error *error)
{
    const struct result *result = &step->result;
    text_list versions = {0};
    struct suite suite;
    if (suite_open(&suite, &steps->request, "bisect", NULL, error))
        side_apply(&step->side, &suite.environment, error);
    LIST_EACH (item, &result->cases)
        if (item == result->cases.items || !case_same_backend(&item->spec, &item[-1].spec))
            add_versions(&suite, result, &item->spec, &versions, error);
    LIST_EACH (leak, &result->leaks)
        add_versions(&suite, result, &leak->spec, &versions, error);
    LIST_EACH (check, &result->checks)
        add_versions(&suite, result, &(struct case_spec){.device = check->device}, &versions,
                     error);
    suite_close(&suite);
    const char *text = NULL;
    LIST_EACH (version, &versions)
        text = text_join(text, ", ", *version);
    free(versions.items);
    return text;
}

/* The user's file is run before its function is called. If that fails, nothing has been measured.
 */
static const struct status *failed_set_up(const struct result *result)
{
    const struct status *status = NULL;
    if (result->leaks.count)
        status = &result->leaks.items->status;
    if (result->cases.count)
        status = &result->cases.items->status;
    return status && status->traceback && status->phase.kind == PHASE_RUN_FILE ? status : NULL;
}

static bool has_tried_nothing(const struct result *result)
{
    bool has_tried = result->checks.count > 0;
    LIST_EACH (item, &result->cases)
        has_tried |= item->status.outcome != OUTCOME_SKIPPED;
    LIST_EACH (leak, &result->leaks)
        has_tried |= leak->status.outcome != OUTCOME_SKIPPED;
    return result->unanswered && !has_tried;
}

static void check_run(const struct steps *steps, const struct step *step, struct error *cause)
{
    const struct status *failure = failed_set_up(&step->result);
    if (failure)
        error_set(cause, ERROR_UNAVAILABLE, "the file fails before the first call: %s",
                  failure->reason);
    else if (step->release && !has_tried_nothing(&step->result) &&
             !pip_was_used(&steps->pip, step->release, &step->result))
        error_set(cause, ERROR_USAGE,
                  "%s was installed, but the run did not import it. It does not use that package, "
                  "or another copy comes first, such as one beside your file",
                  step->tried.name);
}

/* `cause` says why the step could not run, if it is set. */
static bool finish(struct steps *steps, struct step *step, struct error *cause, struct error *error)
{
    if (cause->kind == ERROR_NONE)
        check_run(steps, step, cause);
    steps->refusals += cause->kind == ERROR_USAGE;
    if (self_is_asked_to_stop())
        return FAIL(error, ERROR_UNAVAILABLE, "stopped by a signal");
    if (steps->runs == 0 && steps->refusals == MOST_REFUSALS)
        return FAIL(error, ERROR_USAGE, "%s", cause->message);
    if (cause->kind != ERROR_NONE) {
        step->tried.verdict = STEP_SKIPPED;
        step->tried.detail = text_format("It cannot run: %s.", first_line(cause->message));
        return false;
    }
    steps->runs++;
    if (!step->release && !step->tried.software)
        step->tried.software = describe_software(steps, step, error);
    return error->kind == ERROR_NONE;
}

bool step_run(struct steps *steps, struct step *step, struct error *error)
{
    struct error cause = {0};
    if (install(steps, step, &cause)) {
        announce(steps, step, "Running");
        /* The first run with a release compiles all that Python imports, which may take its time.
         */
        if (run_alone(steps, step, &cause) && step->result.unanswered && step->release &&
            steps->runs == 0)
            run_alone(steps, step, &cause);
    }
    return finish(steps, step, &cause, error);
}

bool step_time(struct steps *steps, struct step *step, const struct step *first, double threshold,
               struct result *comparison, struct error *error)
{
    struct error cause = {0};
    struct request request = steps->request;
    request.threshold = threshold;
    result_init(comparison);
    if (install(steps, step, &cause)) {
        announce(steps, step, "Timing");
        run_pairs(&request, first, step, comparison, &cause);
    }
    return finish(steps, step, &cause, error);
}
