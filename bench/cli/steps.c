#include "bench/cli/steps.h"

#include "base/os/file.h"
#include "base/os/self.h"
#include "bench/cli/options.h"
#include "bench/cli/pairs.h"
#include "reports/analysis/findings.h"
#include "reports/render/wrap.h"

#include <float.h>
#include <stdlib.h>

enum { TIMED = FOR_BENCH | FOR_AB };

/* So many steps that are refused before any has run show that the mistake is in the command. */
enum { MOST_REFUSALS = 2 };

/* Pairs of `bench` are taken as `ab` takes them, so it has the options of `ab`. */
bool steps_parse(const struct command *command, const char *const *arguments,
                 struct request *request, struct error *error)
{
    struct command as_run = *command;
    if (command->bit & TIMED)
        as_run.bit = FOR_AB;
    return options_parse(&as_run, arguments, request, error);
}

bool steps_parse_with(const struct steps *steps, const struct side *side, text_list *arguments,
                      struct request *request, struct error *error)
{
    *request = (struct request){0};
    return side_merge_arguments(side, steps->request.arguments, arguments, error) &&
           steps_parse(steps->command, arguments->items, request, error) &&
           options_fit_together(request, error);
}

static struct step_setup *setup_of(const struct steps *steps, const struct step *step)
{
    return &steps->setups.items[step - steps->all.items];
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
    struct step_setup *setup = setup_of(steps, step);
    if (!steps->pip.scratch || setup->release)
        return true;
    announce(steps, step, "Installing");
    const struct environment *environment = &steps->suite->environment;
    setup->release = pip_install(&steps->pip, step->tried.name, environment, error);
    if (setup->release)
        pip_add_variables(&steps->pip, setup->release, environment, &setup->side.variables, error);
    return error->kind == ERROR_NONE;
}

static void uninstall(void *steps, const struct step *step)
{
    scratch_remove(setup_of(steps, step)->release);
}

static void take_result(struct result *into, struct result *from)
{
    result_free(into);
    *into = *from;
    result_init(from);
}

static bool run_stages(const struct steps *steps, const struct request *request, struct step *step,
                       struct error *error)
{
    const struct command *command = steps->command;
    struct suite suite;
    bool ok = suite_open(&suite, request, command->name, NULL, error) &&
              side_apply(&setup_of(steps, step)->side, &suite.environment, error);
    for (suite_stage *const *stage = command->stages; ok && *stage; stage++)
        ok = (*stage)(&suite, error);
    progress_end(&suite.progress);
    ok = ok && suite_finish(&suite, error);
    take_result(&step->result, &suite.result);
    suite_close(&suite);
    return ok;
}

/* The step's own result is side B. `comparison` keeps side A and the verdicts. */
static bool run_pairs(const struct steps *steps, const struct request *request,
                      const struct step *first, struct step *step, struct result *comparison,
                      struct error *error)
{
    struct suite suite;
    bool ok =
        suite_open(&suite, request, "ab", NULL, error) &&
        pairs_compare(&suite, &setup_of(steps, first)->side, &setup_of(steps, step)->side, error);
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
    bool ok = run_pairs(steps, &request, step, step, &comparison, error);
    result_free(&comparison);
    return ok;
}

static bool run_alone(const struct steps *steps, struct step *step, struct error *error)
{
    if (steps->command->bit & TIMED)
        return run_one_pair(steps, step, error);
    text_list arguments = {0};
    struct request request;
    bool ok = steps_parse_with(steps, &setup_of(steps, step)->side, &arguments, &request, error);
    if (ok && steps->command->bit == FOR_REPLAY)
        ok = replay_bundle(&request, &setup_of(steps, step)->side, &step->result, error);
    else if (ok)
        ok = run_stages(steps, &request, step, error);
    request_free(&request);
    free(arguments.items);
    return ok;
}

static const char *describe_software(const struct steps *steps, const struct step *step,
                                     struct error *error)
{
    struct suite suite;
    bool ok = suite_open(&suite, &steps->request, "bisect", NULL, error) &&
              side_apply(&setup_of(steps, step)->side, &suite.environment, error);
    const char *text = ok ? step_describe_software(step, &suite, error) : NULL;
    suite_close(&suite);
    return text;
}

static void check_run(const struct steps *steps, const struct step *step, struct error *cause)
{
    const char *release = setup_of(steps, step)->release;
    const struct status *failure = step_failed_set_up(step);
    if (failure)
        error_set(cause, ERROR_UNAVAILABLE, "the file fails before the first call: %s",
                  failure->reason);
    else if (release && !step_has_tried_nothing(step) &&
             !pip_was_used(&steps->pip, release, &step->result))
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
    if (!steps->pip.scratch && !step->tried.software)
        step->tried.software = describe_software(steps, step, error);
    return error->kind == ERROR_NONE;
}

static bool run_step(void *context, struct step *step, struct error *error)
{
    struct steps *steps = context;
    struct error cause = {0};
    if (install(steps, step, &cause)) {
        announce(steps, step, "Running");
        /* The first run with a release compiles all that Python imports, which may take its time.
         */
        if (run_alone(steps, step, &cause) && step->result.unanswered && steps->pip.scratch &&
            steps->runs == 0)
            run_alone(steps, step, &cause);
    }
    return finish(steps, step, &cause, error);
}

static bool time_step(void *context, struct step *step, const struct step *first, double threshold,
                      struct result *comparison, struct error *error)
{
    struct steps *steps = context;
    struct error cause = {0};
    struct request request = steps->request;
    request.threshold = threshold;
    result_init(comparison);
    if (install(steps, step, &cause)) {
        announce(steps, step, "Timing");
        run_pairs(steps, &request, first, step, comparison, &cause);
    }
    return finish(steps, step, &cause, error);
}

struct step_runner steps_runner(struct steps *steps)
{
    return (struct step_runner){.context = steps,
                                .request = &steps->request,
                                .is_timed = steps->command->bit & TIMED,
                                .is_replay = steps->command->bit == FOR_REPLAY,
                                .run = run_step,
                                .time = time_step,
                                .put_away = uninstall};
}
