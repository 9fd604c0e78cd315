/* ab: two environments take turns, a fresh process each, until the verdict is clear. */
#include "base/os/clock.h"
#include "base/os/descriptor.h"
#include "base/os/self.h"
#include "base/text.h"
#include "bench/cli/options.h"
#include "bench/supervisor/machine/stages.h"
#include "bench/supervisor/suite/table.h"
#include "bench/supervisor/timing/sample.h"
#include "bench/supervisor/timing/stage.h"
#include "reports/analysis/findings.h"
#include "reports/compare/compare.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>

static const double USUAL_DURATION_S = 50;

struct side {
    const char *flag, *name;
    text_list variables; /* NAME=VALUE words */
    text_list own_flags; /* the words after them */
    text_list arguments; /* the common ones, and then its own */
    struct request request;
    struct suite suite;
    expected_model_list expected_models;
};

/* A worker does it, because an expansion such as ${N:=3} changes the environment of its process. */
static bool expand_words(struct suite *suite, const char *text, struct buffer *words,
                         struct error *error)
{
    struct child_setup setup = suite_setup(suite);
    setup.input = descriptor_open_memory("a side", text, strlen(text), error);
    setup.data = descriptor_open_memory("its words", "", 0, error);
    struct job_result done;
    bool ok = suite_run_job_with(suite, &(struct job){.kind = JOB_WORDS}, &setup, &done, error) &&
              (done.status.outcome == OUTCOME_OK ||
               FAIL(error, ERROR_USAGE, "cannot split \"%s\" into words: %s", text,
                    done.status.reason)) &&
              descriptor_contents(setup.data, words, error);
    job_result_free(&done);
    descriptor_close(&setup.input);
    descriptor_close(&setup.data);
    return ok;
}

static bool read_words(struct suite *suite, struct side *side, const char *text,
                       struct error *error)
{
    struct buffer words = {0};
    struct error cause = {0};
    expand_words(suite, text_or(text, ""), &words, &cause);
    for (size_t at = 0; at < words.length; at += strlen(words.bytes + at) + 1) {
        const char *word = text_copy(words.bytes + at);
        if (side->own_flags.count || *word == '-')
            text_list_add(&side->own_flags, word, &cause);
        else if (*word != '=' && strchr(word, '='))
            text_list_add(&side->variables, word, &cause);
        else
            error_set(&cause, ERROR_USAGE, "\"%s\" is not NAME=VALUE", word);
    }
    buffer_free(&words);
    return cause.kind == ERROR_NONE || FAIL(error, cause.kind, "%s: %s", side->flag, cause.message);
}

static bool parse_side(struct side *side, const struct request *common, struct error *error)
{
    for (const char *const *argument = common->arguments; *argument; argument++)
        text_list_add(&side->arguments, *argument, error);
    LIST_EACH (word, &side->own_flags)
        text_list_add(&side->arguments, *word, error);
    text_list_add(&side->arguments, NULL, error);
    const struct command ab = {.name = "ab", .bit = FOR_AB};
    return error->kind == ERROR_NONE &&
           options_parse(&ab, side->arguments.items, &side->request, error);
}

/* A side's variables also decide where its drivers and libraries are found. */
static bool plan_side(struct side *side, const struct side *other, struct error *error)
{
    struct suite *suite = &side->suite;
    suite_open(suite, &side->request, "bench", NULL, error);
    suite->result.name = side->name;
    LIST_EACH (variable, &side->variables)
        environment_add(&suite->environment, *variable, error);
    return error->kind == ERROR_NONE && suite_share_table(suite, &other->suite, error) &&
           stage_probe(suite, error) && stage_choose_backends(suite, error) &&
           bench_plan(suite, true, error);
}

static bool take_sample(struct side *side, size_t index, struct error *error)
{
    return bench_take_sample(&side->suite, &side->expected_models,
                             &side->suite.result.cases.items[index], error);
}

static bool needs_pair(const struct suite *suite, const struct side sides[2], size_t index)
{
    const struct bench_case *a = &sides[0].suite.result.cases.items[index];
    const struct bench_case *b = &sides[1].suite.result.cases.items[index];
    return bench_is_waiting(a) && bench_is_waiting(b) && a->samples.count < MAX_SAMPLES &&
           (a->samples.count < MAX_OF(suite->request->repeats, 1) ||
            !compare_is_decided(a, b, sides[0].suite.result.cases.count,
                                suite->request->threshold));
}

/* The result only borrows its inputs until the sides are closed. */
static bool save_sides(struct suite *suite, const struct side sides[2], struct error *error)
{
    for (size_t i = 0; i < 2; i++)
        suite->result.inputs.items[i] = sides[i].suite.result;
    return suite_checkpoint(suite, error);
}

static bool take_turns(struct suite *suite, struct side sides[2], struct error *error)
{
    const struct request *request = suite->request;
    double seconds = request->duration_s > 0 ? request->duration_s : USUAL_DURATION_S;
    size_t cases = sides[0].suite.result.cases.count;
    bool ok = true;
    progress_begin(&suite->progress, "ab", 0, seconds);
    for (size_t round = 0, sampled = 1; ok && sampled; round++) {
        sampled = 0;
        for (size_t i = 0; ok && i < cases; i++) {
            double spent = clock_seconds() - suite->started_at;
            if (!needs_pair(suite, sides, i) ||
                (spent > seconds && round >= MAX_OF(request->repeats, 1)))
                continue;
            progress_step_case(&suite->progress, &sides[0].suite.result.cases.items[i].spec, 0);
            suite->progress.weight_done = spent;
            size_t first = self_flip_coin() ? 1 : 0;
            ok = take_sample(&sides[first], i, error) && take_sample(&sides[1 - first], i, error) &&
                 save_sides(suite, sides, error);
            sampled++;
        }
    }
    progress_end(&suite->progress);
    return ok;
}

static bool check_plans(const struct side sides[2], struct error *error)
{
    size_t a = sides[0].suite.result.cases.count;
    size_t b = sides[1].suite.result.cases.count;
    return (a == b && a > 0) ||
           FAIL(error, ERROR_UNAVAILABLE,
                "A has %zu cases and B has %zu, and they must match one by one. `treeprobe probe` "
                "with each side's variables shows its devices; pick one with --device",
                a, b);
}

/* Values outside the allow-list may be secrets, and those on it are recorded anyway. */
static const char *names_in(const struct side *side)
{
    const char *names = NULL;
    LIST_EACH (variable, &side->variables)
        names = text_join(names, " ", setting_name(*variable));
    LIST_EACH (word, &side->own_flags)
        if (text_starts_with(*word, "--"))
            names = text_join(names, " ", setting_name(*word));
    return text_format("%s, in %s", text_or(names, "nothing"), side->flag);
}

static void adopt_faults(struct result *summary, const struct result *side, struct error *error)
{
    LIST_EACH (finding, &side->findings) {
        struct finding adopted = *finding;
        adopted.message = text_format("Side %s: %s", side->name, finding->message);
        if (finding->severity == SEVERITY_FAULT)
            finding_add(&summary->findings, adopted, error);
    }
}

static void close_side(struct side *side)
{
    suite_close(&side->suite);
    request_free(&side->request);
    free(side->variables.items);
    free(side->own_flags.items);
    free(side->expected_models.items);
    free(side->arguments.items);
}

/* The summary takes the sides' results over. */
static void conclude(struct result *summary, struct side sides[2], bool is_complete,
                     struct error *error)
{
    for (size_t i = 0; i < 2; i++) {
        struct result *result = &sides[i].suite.result;
        fact_add_text(&result->environment, "variable.(given to ab)", names_in(&sides[i]), error);
        if (is_complete)
            bench_explain_failures(&sides[i].suite, error);
        else
            find_case_problems(result, error);
        adopt_faults(summary, result, error);
        result->partial = !is_complete;
        summary->inputs.items[i] = *result;
        result_init(result);
    }
    compare_interleaved(summary, &(struct error){0});
}

bool stage_ab(struct suite *suite, struct error *error)
{
    const struct request *request = suite->request;
    if (!request->side_a && !request->side_b)
        return FAIL(error, ERROR_USAGE,
                    "ab needs --a or --b, such as --b 'OMP_WAIT_POLICY=passive'");
    struct result *summary = &suite->result;
    struct side sides[2] = {{.flag = "--a", .name = "A"}, {.flag = "--b", .name = "B"}};
    const char *const texts[2] = {request->side_a, request->side_b};
    summary->threshold = request->threshold;
    bool ok = true;
    for (size_t i = 0; ok && i < 2; i++)
        ok = read_words(suite, &sides[i], texts[i], error) &&
             parse_side(&sides[i], request, error) && plan_side(&sides[i], &sides[1 - i], error) &&
             LIST_ADD(&summary->inputs, error);
    ok = ok && check_plans(sides, error);
    if (ok) {
        ok = take_turns(suite, sides, error);
        conclude(summary, sides, ok, error);
    }
    close_side(&sides[0]);
    close_side(&sides[1]);
    return ok;
}
