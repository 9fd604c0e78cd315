/* ab: two environments take turns, a fresh process each, until the verdict is clear. */
#include "base/os/clock.h"
#include "base/text.h"
#include "bench/cli/options.h"
#include "bench/run/bench_stage.h"
#include "reports/analysis/findings.h"
#include "reports/compare/compare.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>
#include <wordexp.h>

static const double USUAL_DURATION_S = 50;

struct side {
    const char *flag;
    wordexp_t words;
    size_t variables; /* the first words; flags of its own may follow */
    LIST(char *) arguments;
    struct request request;
    struct suite suite;
    ruling_list rulings;
    LIST(char *) environment;
};

static void add_word(void *list, char *word, struct error *error)
{
    char **added = list_add(list, sizeof word, error);
    if (added)
        *added = word;
}

static bool read_words(struct side *side, const char *text, struct error *error)
{
    if (wordexp(text_or(text, ""), &side->words, WRDE_NOCMD) != 0) {
        side->words = (wordexp_t){0};
        return FAIL(error, ERROR_USAGE, "%s: cannot split \"%s\" into words; check its quotes",
                    side->flag, text);
    }
    for (; side->variables < side->words.we_wordc; side->variables++) {
        const char *word = side->words.we_wordv[side->variables];
        if (*word == '-')
            break;
        if (*word == '=' || !strchr(word, '='))
            return FAIL(error, ERROR_USAGE, "%s: \"%s\" is not NAME=VALUE", side->flag, word);
    }
    return true;
}

static bool build_side(struct side *side, const struct request *common, struct error *error)
{
    char **words = side->words.we_wordv;
    for (char **own = environ; *own; own++) {
        bool is_replaced = false;
        for (size_t i = 0; i < side->variables; i++)
            is_replaced |= strncmp(words[i], *own, strcspn(*own, "=") + 1) == 0;
        if (!is_replaced)
            add_word(&side->environment, *own, error);
    }
    for (char **argument = common->arguments; *argument; argument++)
        add_word(&side->arguments, *argument, error);
    for (size_t i = 0; i < side->words.we_wordc; i++)
        add_word(i < side->variables ? (void *)&side->environment : &side->arguments, words[i],
                 error);
    add_word(&side->environment, NULL, error);
    add_word(&side->arguments, NULL, error);
    const struct command ab = {.name = "ab", .bit = FOR_AB};
    return error->kind == ERROR_NONE &&
           options_parse(&ab, side->arguments.items, &side->request, error);
}

/* A side's variables are treeprobe's own meanwhile, so they also decide where libraries are found.
 */
static bool plan_side(struct side *side, struct error *error)
{
    char **own = environ;
    environ = side->environment.items;
    struct suite *suite = &side->suite;
    suite_open(suite, &side->request, "bench", NULL);
    suite->result.name = text_equal(side->flag, "--a") ? "A" : "B";
    bool ok = stage_read_table(suite, error) && stage_probe(suite, error) &&
              stage_choose_runners(suite, error) && bench_plan(suite, false, error);
    environ = own;
    return ok;
}

static bool take_sample(struct side *side, size_t index, struct error *error)
{
    char **own = environ;
    environ = side->environment.items;
    bool ok = bench_take_sample(&side->suite, &side->rulings,
                                &side->suite.result.cases.items[index], error);
    environ = own;
    return ok;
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
            progress_step(&suite->progress, case_title(&sides[0].suite.result.cases.items[i].spec),
                          0);
            suite->progress.weight_done = spent;
            size_t first = arc4random_uniform(2);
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
    for (size_t i = 0; i < side->words.we_wordc; i++) {
        const char *word = side->words.we_wordv[i];
        if (i < side->variables || text_starts_with(word, "--"))
            names = text_join(names, " ", text_part(word, strcspn(word, "=")));
    }
    return text_format("%s, in %s", text_or(names, "nothing"), side->flag);
}

static void adopt_faults(struct result *summary, const struct result *side, struct error *error)
{
    LIST_EACH (finding, &side->findings)
        if (finding->severity == SEVERITY_FAULT)
            finding_add(&summary->findings,
                        (struct finding){finding->id, SEVERITY_FAULT,
                                         text_format("Side %s: %s", side->name, finding->message),
                                         finding->advice},
                        error);
}

static void close_side(struct side *side)
{
    suite_close(&side->suite);
    request_free(&side->request);
    wordfree(&side->words);
    free(side->rulings.items);
    free(side->arguments.items);
    free(side->environment.items);
}

bool stage_ab(struct suite *suite, struct error *error)
{
    const struct request *request = suite->request;
    struct result *summary = &suite->result;
    struct side sides[2] = {{.flag = "--a"}, {.flag = "--b"}};
    summary->threshold = request->threshold;
    bool ok =
        request->sides[0] || request->sides[1] ||
        FAIL(error, ERROR_USAGE, "ab needs --a or --b, such as --b 'OMP_WAIT_POLICY=passive'");
    for (size_t i = 0; ok && i < 2; i++)
        ok = read_words(&sides[i], request->sides[i], error) &&
             build_side(&sides[i], request, error) && plan_side(&sides[i], error) &&
             LIST_ADD(&summary->inputs, error);
    if (ok && (ok = check_plans(sides, error))) {
        ok = take_turns(suite, sides, error);
        for (size_t i = 0; i < 2; i++) {
            fact_add_text(&sides[i].suite.result.environment, "variable.(given to ab)",
                          names_in(&sides[i]), error);
            find_case_problems(&sides[i].suite.result, error);
            adopt_faults(summary, &sides[i].suite.result, error);
            sides[i].suite.result.partial = !ok;
            summary->inputs.items[i] = sides[i].suite.result;
            result_init(&sides[i].suite.result);
        }
        compare_interleaved(summary, &(struct error){0});
    }
    close_side(&sides[0]);
    close_side(&sides[1]);
    return ok;
}
