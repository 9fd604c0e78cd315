#include "reports/result/bisection.h"

#include "base/text.h"

const char *const step_verdict_names[] = {"untried", "good", "bad", "skipped", NULL};

const struct tried_step *bisection_first_bad(const struct bisection *bisection)
{
    LIST_EACH (step, &bisection->steps)
        if (bisection->first_bad && step->verdict == STEP_BAD)
            return step;
    return NULL;
}

const struct tried_step *bisection_last_good(const struct bisection *bisection)
{
    const struct tried_step *last = NULL;
    LIST_EACH (step, &bisection->steps)
        if (bisection->last_good && step->verdict == STEP_GOOD)
            last = step;
    return last;
}

const char *step_title(const struct tried_step *step)
{
    const char *name = text_or(step->name, "the step that changes nothing");
    return step->software ? text_format("%s (%s)", name, step->software) : name;
}
