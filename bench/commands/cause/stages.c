/* The stages that end in a search for the cause. */
#include "base/os/file.h"
#include "bench/commands/ab/pairs.h"
#include "bench/commands/cause/find.h"
#include "bench/environment/built_sides.h"
#include "reports/compare/answer.h"

#include <stdlib.h>

static bool find(const struct cause_question *question, struct error *error)
{
    struct culprit_package culprit;
    bool ok = cause_find(question, &culprit, error);
    free(culprit.in_use.items);
    return ok;
}

bool stage_needed_settings(struct suite *suite, struct error *error)
{
    struct request request = *suite->request;
    struct variant own = {.request = &request};
    return find(&(struct cause_question){.suite = suite,
                                         .sides = {&own, &own},
                                         .results = {&suite->result, &suite->result}},
                error);
}

bool sides_build(struct built_sides *built, const struct variant *sides, struct error *error)
{
    for (size_t i = 0; i < SIDES; i++) {
        const struct variant *other = &sides[1 - i];
        bool is_there = !other->side->lock && !other->side->date;
        if (!built_sides_add(built, sides[i].side, is_there ? other->side : NULL,
                             other->request->python, error))
            return false;
    }
    for (size_t i = 0; i < SIDES; i++)
        built_sides_level(built, sides[i].side);
    return true;
}

void cause_question_take_rows(struct cause_question *question)
{
    const struct result *a = question->results[SIDE_BEFORE];
    const struct result *b = question->results[SIDE_AFTER];
    question->symptom = symptom_in(question->comparison, a, b, SYMPTOM_NONE);
    enum symptom_kind graver = MAX_OF(question->symptom.kind, SYMPTOM_PREDICTIONS);
    if (question->symptom.kind != SYMPTOM_FAILURE)
        question->second = symptom_in(question->comparison, a, b, graver);
}

/* The search may take minutes, and the profile may be all that the user needs. */
static const char *describe_so_far(const struct result *summary)
{
    const char *text = comparison_headline(summary, &(enum severity){0});
    LIST_EACH (explanation, &summary->explanations)
        if (explanation->topic == TOPIC_PROFILE)
            text = text_join(text, " ", explanation->text);
    return text;
}

static bool explain(struct cause_question *question, struct error *error)
{
    struct result *summary = &question->suite->result;
    question->comparison = summary;
    for (size_t i = 0; i < SIDES; i++)
        question->results[i] = &summary->inputs.items[i];
    cause_question_take_rows(question);
    question->verdict = describe_so_far(summary);
    return suite_save_partial(question->suite, error) && find(question, error);
}

bool stage_ab(struct suite *suite, struct error *error)
{
    const struct variant *sides = suite->request->variants.items;
    struct built_sides built = {0};
    struct cause_question question = {.suite = suite, .sides = {&sides[0], &sides[1]}};
    struct pair_plan plan = {.sides = {&sides[0], &sides[1]},
                             .threshold = suite->request->threshold};
    bool ok = sides_build(&built, sides, error);
    question.may_download = built.count > 0;
    ok = ok && pairs_compare(suite, &plan, question.answers, error) && explain(&question, error);
    for (size_t i = 0; i < SIDES; i++)
        scratch_remove(question.answers[i]);
    built_sides_close(&built);
    return ok;
}
