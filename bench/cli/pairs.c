#include "bench/cli/pairs.h"

#include "base/os/clock.h"
#include "base/os/self.h"
#include "bench/cli/options.h"
#include "bench/commands/machine/stages.h"
#include "bench/commands/suite/table.h"
#include "bench/commands/timing/sample.h"
#include "bench/commands/timing/stage.h"
#include "bench/commands/watch/python_facts.h"
#include "bench/commands/watch/watcher.h"
#include "reports/analysis/findings.h"
#include "reports/compare/compare.h"

#include <stdlib.h>

static const double USUAL_DURATION_S = 50;

/* A command, or the set-up of the user's function, may be so long that the usual time holds too few
 * pairs for any verdict. */
static const double LONGEST_FOR_A_COMMAND_S = 600;
enum { PAIRS_FOR_A_COMMAND = 10 };

/* A side while it is measured. */
struct runner {
    const struct side *side;
    const char *name;
    text_list arguments;
    struct request request;
    struct suite suite;
    expected_model_list expected_models;
    struct watcher watcher;
};

static bool times_a_command(const struct suite *suite)
{
    return *suite->request->command != NULL;
}

static bool parse_arguments(struct runner *runner, const struct request *common,
                            struct error *error)
{
    const struct command ab = {.name = "ab", .bit = FOR_AB};
    struct error cause = {0};
    if (side_merge_arguments(runner->side, common->arguments, &runner->arguments, &cause) &&
        options_suit_a_side(&runner->side->own_flags, &cause) &&
        options_parse(&ab, runner->arguments.items, &runner->request, &cause) &&
        options_fit_together(&runner->request, &cause))
        return true;
    const char *whose =
        runner->side->own_flags.count ? text_format("%s: ", runner->side->flag) : "";
    return FAIL(error, cause.kind, "%s%s", whose, cause.message);
}

static bool plan_command(struct runner *runner, struct error *error)
{
    struct watcher *watcher = &runner->watcher;
    if (!watcher_open(watcher, &runner->suite, error))
        return false;
    watcher->hides_output = true;
    return side_apply(runner->side, &watcher->environment, error);
}

/* A side's variables also decide where its drivers and libraries are found. */
static bool plan(struct runner *runner, const struct runner *other, struct error *error)
{
    struct suite *suite = &runner->suite;
    suite_open(suite, &runner->request, *runner->request.command ? "watch" : "bench", NULL, error);
    suite->result.name = runner->name;
    if (!side_apply(runner->side, &suite->environment, error))
        return false;
    if (times_a_command(suite))
        return stage_probe(suite, error) && plan_command(runner, error);
    return suite_share_table(suite, &other->suite, error) && stage_probe(suite, error) &&
           stage_choose_backends(suite, error) && bench_plan(suite, true, error);
}

static const char *why_cases_are_missing(const struct runner runners[2])
{
    for (size_t i = 0; i < 2; i++)
        LIST_EACH (finding, &runners[i].suite.result.findings)
            if (finding->id == FINDING_DEVICE_MISSING)
                return text_format("Side %s: %s ", runners[i].name, finding->message);
    return "";
}

static bool check_plans(const struct runner runners[2], struct error *error)
{
    size_t a = runners[0].suite.result.cases.count;
    size_t b = runners[1].suite.result.cases.count;
    return (a == b && a > 0) ||
           FAIL(
               error, ERROR_UNAVAILABLE,
               "A has %zu cases and B has %zu, and they must match one by one. %s`treeprobe probe` "
               "with each side's variables shows its devices; pick one with --device",
               a, b, why_cases_are_missing(runners));
}

/* A path to an interpreter, or a script's first line, wins over an activated environment. */
static bool check_python(const struct runner *runner, struct error *error)
{
    const char *executable = fact_text(&runner->suite.result.environment, "python.executable");
    const struct side *side = runner->side;
    return !executable || !side->prefix || python_lies_in(executable, side->prefix) ||
           FAIL(error, ERROR_USAGE,
                "%s names the environment %s, but the Python that ran is %s. Start it as plain "
                "`python`, without a path, and check that the environment has one",
                side->flag, side->prefix, executable);
}

static bool take_sample(struct runner *runner, size_t index, struct error *error)
{
    struct suite *suite = &runner->suite;
    bool ok = times_a_command(suite) ? watcher_run(&runner->watcher, error)
                                     : bench_take_sample(suite, &runner->expected_models,
                                                         &suite->result.cases.items[index], error);
    return ok && check_python(runner, error);
}

static bool needs_pair(const struct suite *suite, const struct runner runners[2], size_t index)
{
    const struct bench_case *a = &runners[0].suite.result.cases.items[index];
    const struct bench_case *b = &runners[1].suite.result.cases.items[index];
    return bench_is_waiting(a) && bench_is_waiting(b) && a->samples.count < MAX_SAMPLES &&
           (a->samples.count < MAX_OF(suite->request->repeats, 1) ||
            !compare_is_decided(a, b, runners[0].suite.result.cases.count,
                                suite->request->threshold));
}

static double seconds_allowed(const struct suite *suite, size_t round)
{
    if (suite->request->duration_s > 0)
        return suite->request->duration_s;
    bool has_few_pairs =
        (times_a_command(suite) || suite->request->call) && round < PAIRS_FOR_A_COMMAND;
    return has_few_pairs ? LONGEST_FOR_A_COMMAND_S : USUAL_DURATION_S;
}

/* The result only borrows its inputs until the sides are closed. */
static bool save_sides(struct suite *suite, const struct runner runners[2], struct error *error)
{
    for (size_t i = 0; i < 2; i++)
        suite->result.inputs.items[i] = runners[i].suite.result;
    return suite_checkpoint(suite, error);
}

static bool take_turns(struct suite *suite, struct runner runners[2], struct error *error)
{
    const struct result *plan = &runners[0].suite.result;
    bool ok = true;
    progress_begin(&suite->progress, "ab", 0, seconds_allowed(suite, PAIRS_FOR_A_COMMAND));
    for (size_t round = 0, sampled = 1; ok && sampled; round++) {
        sampled = 0;
        for (size_t i = 0; ok && i < plan->cases.count; i++) {
            double spent = clock_seconds() - suite->started_at;
            if (!needs_pair(suite, runners, i) || (spent > seconds_allowed(suite, round) &&
                                                   round >= MAX_OF(suite->request->repeats, 1)))
                continue;
            progress_step_case(&suite->progress, &plan->cases.items[i].spec, 0);
            suite->progress.weight_done = spent;
            size_t first = self_flip_coin() ? 1 : 0;
            ok = take_sample(&runners[first], i, error) &&
                 take_sample(&runners[1 - first], i, error) && save_sides(suite, runners, error);
            sampled++;
        }
    }
    progress_end(&suite->progress);
    return ok;
}

/* A side's faults, and its reasons for leaving a case out unless it was stopped early. */
static void adopt_findings(struct result *summary, const struct result *side, struct error *error)
{
    LIST_EACH (finding, &side->findings) {
        struct finding adopted = *finding;
        adopted.message = text_format("Side %s: %s", side->name, finding->message);
        bool explains_a_gap = finding->id == FINDING_SKIPPED && !side->partial;
        if (finding->severity == SEVERITY_FAULT || explains_a_gap ||
            finding->id == FINDING_FALLBACK || finding->id == FINDING_TOO_MANY_THREADS)
            finding_add(&summary->findings, adopted, error);
    }
}

static void find_problems(struct runner *runner, bool is_complete, struct error *error)
{
    if (times_a_command(&runner->suite))
        find_watch_problems(&runner->suite.result, error);
    else if (is_complete)
        bench_explain_failures(&runner->suite, error);
    else
        find_case_problems(&runner->suite.result, error);
}

/* The summary takes the sides' results over. */
static void conclude(struct result *summary, struct runner runners[2], bool is_complete,
                     struct error *error)
{
    for (size_t i = 0; i < 2; i++) {
        const struct side *side = runners[i].side;
        struct result *result = &runners[i].suite.result;
        fact_add_text(&result->environment, SIDE_FACT,
                      text_format("%s sets %s", side->flag, side_names(side)), error);
        find_problems(&runners[i], is_complete, error);
        result->partial = !is_complete;
        adopt_findings(summary, result, error);
        summary->inputs.items[i] = *result;
        result_init(result);
    }
    compare_interleaved(summary, &(struct error){0});
}

static void close_runner(struct runner *runner)
{
    watcher_close(&runner->watcher);
    suite_close(&runner->suite);
    request_free(&runner->request);
    free(runner->expected_models.items);
    free(runner->arguments.items);
}

bool pairs_compare(struct suite *suite, const struct side *a, const struct side *b,
                   struct error *error)
{
    struct result *summary = &suite->result;
    struct runner runners[2] = {{.side = a, .name = "A"}, {.side = b, .name = "B"}};
    summary->threshold = suite->request->threshold;
    bool ok = parse_arguments(&runners[0], suite->request, error) &&
              parse_arguments(&runners[1], suite->request, error);
    for (size_t i = 0; ok && i < 2; i++)
        ok = plan(&runners[i], &runners[1 - i], error) && LIST_ADD(&summary->inputs, error);
    ok = ok && check_plans(runners, error);
    if (ok) {
        ok = take_turns(suite, runners, error);
        conclude(summary, runners, ok, error);
    }
    close_runner(&runners[0]);
    close_runner(&runners[1]);
    return ok;
}
