#include "bench/commands/bisect/stage.h"

#include "base/os/file.h"
#include "bench/commands/bisect/steps.h"
#include "bench/search/bisection.h"
#include "reports/render/wrap.h"

#include <stdlib.h>

/* A program that the user names has its own interpreter. */
static const char *interpreter_of(const struct suite *suite)
{
    const struct request *inner = suite->request->variants.items[0].request;
    const char *program = *inner->command;
    if (program && text_starts_with(path_name(program), "python"))
        return program;
    return text_or(inner->python, work_environment_python(&suite->site.environment));
}

static bool open_pip(struct steps *steps, struct error *error)
{
    if (!pip_open(&steps->pip, interpreter_of(steps->suite),
                  &steps->suite->site.environment.variables, error))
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

static bool open_steps(struct steps *steps, struct suite *suite, struct error *error)
{
    *steps = (struct steps){.suite = suite};
    LIST_EACH (variant, &suite->request->variants) {
        text_list_add(&steps->releases, NULL, error);
        struct step *step = LIST_ADD(&steps->all, error);
        if (!step)
            return false;
        step->tried =
            (struct tried_step){.number = steps->all.count, .name = variant->name, .ratio = NAN};
        result_init(&step->result);
    }
    return error->kind == ERROR_NONE &&
           (suite->request->releases.count == 0 || open_pip(steps, error));
}

static void close_steps(struct steps *steps)
{
    LIST_EACH (step, &steps->all)
        result_free(&step->result);
    free(steps->releases.items);
    free(steps->all.items);
    pip_close(&steps->pip);
    other_answer_close(&steps->other_answer);
}

bool stage_bisect(struct suite *suite, struct error *error)
{
    struct steps steps;
    if (open_steps(&steps, suite, error)) {
        struct search search = {.result = &suite->result,
                                .save = suite->site.save,
                                .output = suite->request->output,
                                .steps = &steps.all,
                                .runner = steps_runner(&steps)};
        if (search_run(&search, error))
            search_conclude(&search, error);
        other_answer_conclude(&steps.other_answer, &search.comparison, &suite->result);
        result_free(&search.comparison);
    }
    close_steps(&steps);
    return error->kind == ERROR_NONE;
}
