/* bisect: since which step is the fault there? This file reads the steps and the command to run. */
#include "base/os/file.h"
#include "bench/cli/options.h"
#include "bench/cli/steps.h"
#include "bench/commands/bisect/search.h"
#include "bench/commands/suite/interpreter.h"
#include "reports/render/wrap.h"

#include <stdlib.h>

enum {
    WITH_A_VERDICT = FOR_BENCH | FOR_AB | FOR_LEAK | FOR_VERIFY | FOR_REPLAY | FOR_RUN | FOR_PROBE
};

static bool parse_command(const struct request *outer, const struct command **command,
                          struct request *request, struct error *error)
{
    *request = (struct request){0};
    *command = command_find(*outer->command);
    if (!*command || !((*command)->bit & WITH_A_VERDICT))
        return FAIL(error, ERROR_USAGE,
                    "after --, bisect needs one of the commands leak, bench, verify, replay, run, "
                    "probe or ab, such as `-- leak --call serve.py:score`. "
                    "For a program of your own, write `-- ab -- python train.py`");
    if (!steps_parse(*command, outer->command + 1, request, error))
        return false;
    if (request->side_a || request->side_b)
        return FAIL(error, ERROR_USAGE, "the steps are the sides, so leave out --a and --b");
    return !request->is_for_git_bisect ||
           FAIL(error, ERROR_USAGE, "--git-bisect is for bisect itself, so give it before --");
}

static struct side *add_step(struct steps *steps, const char *name, struct error *error)
{
    struct step_setup *setup = LIST_ADD(&steps->setups, error);
    struct step *step = setup ? LIST_ADD(&steps->all, error) : NULL;
    if (!step)
        return NULL;
    step->tried = (struct tried_step){.number = steps->all.count, .name = name, .ratio = NAN};
    result_init(&step->result);
    setup->side.flag = text_format("step %zu", steps->all.count);
    return &setup->side;
}

static bool check_side(const struct steps *steps, const struct side *side, struct error *error)
{
    text_list arguments = {0};
    struct request request = {0};
    struct error cause = {0};
    bool ok = options_suit_a_side(&side->own_flags, &cause) &&
              steps_parse_with(steps, side, &arguments, &request, &cause);
    request_free(&request);
    free(arguments.items);
    const char *whose = side->own_flags.count ? text_format("%s: ", side->flag) : "";
    return ok || FAIL(error, cause.kind, "%s%s", whose, cause.message);
}

static bool read_steps(struct steps *steps, struct error *error)
{
    const struct request *request = steps->suite->request;
    if (request->steps.count && request->releases.count)
        return FAIL(error, ERROR_USAGE, "give --step or --pip, not both");
    LIST_EACH (text, &request->steps) {
        struct side *side = add_step(steps, *text, error);
        if (!side || !side_read(steps->suite, side->flag, *text, side, error))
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

/* Refuses what is wrong with any step, before one is run. */
static bool open_steps(struct steps *steps, struct suite *suite, struct error *error)
{
    *steps = (struct steps){.suite = suite};
    if (!parse_command(suite->request, &steps->command, &steps->request, error) ||
        !read_steps(steps, error))
        return false;
    LIST_EACH (setup, &steps->setups)
        if (!check_side(steps, &setup->side, error))
            return false;
    return suite->request->releases.count == 0 || open_pip(steps, error);
}

static void close_steps(struct steps *steps)
{
    LIST_EACH (setup, &steps->setups)
        side_free(&setup->side);
    LIST_EACH (step, &steps->all)
        result_free(&step->result);
    free(steps->setups.items);
    free(steps->all.items);
    request_free(&steps->request);
    pip_close(&steps->pip);
}

bool stage_bisect(struct suite *suite, struct error *error)
{
    struct steps steps;
    if (open_steps(&steps, suite, error)) {
        struct search search = {
            .suite = suite, .steps = &steps.all, .runner = steps_runner(&steps)};
        if (search_run(&search, error))
            search_conclude(&search, error);
        result_free(&search.comparison);
    }
    close_steps(&steps);
    return error->kind == ERROR_NONE;
}

/* Only bisect prints or saves anything, so those flags may stand on either side of "--". */
enum exit_code command_bisect(const struct command *command, const struct request *request,
                              struct error *error)
{
    const struct command *inner_command = NULL;
    struct request inner;
    enum exit_code code = EXIT_USAGE;
    if (parse_command(request, &inner_command, &inner, error)) {
        struct request whole = *request;
        whole.json |= inner.json;
        whole.shows_all |= inner.shows_all;
        whole.output = text_or(whole.output, inner.output);
        inner.output = whole.output;
        if (output_spares_results(&inner, true, error))
            code = command_measure(command, &whole, error);
    }
    request_free(&inner);
    return code;
}
