/* The leak check's supervisor: one check for each engine, device and table. */
#include "base/text.h"
#include "bench/leak/check.h"
#include "bench/run/plan.h"
#include "reports/analysis/findings.h"

#include <stdlib.h>

/* Small, so that many cycles fit in a short time: what leaks is lost per training, not per row.
 * A CPU driver takes up to 5 ms a launch. */
static const struct shape LEAK_SHAPE = {1000, 10, 10, 4, MAX_BINS},
                          CPU_DRIVER_SHAPE = {1000, 10, 2, 3, MAX_BINS};

static bool check(struct suite *suite, const struct case_spec *spec, struct error *error)
{
    progress_step(&suite->progress, case_title(spec), 1);
    const struct leak *leak = check_for_leaks(suite, spec, error);
    if (leak)
        find_leak_problems(&suite->result, leak, error);
    return suite_checkpoint(suite, error);
}

/* As part of `run`, the shape flags and the user's table are the benchmark's alone. */
static void plan_checks(const struct suite *suite, spec_list *specs, struct error *error)
{
    const struct request *asked = suite->request;
    struct request plain = {.seed = asked->seed,
                            .rate = asked->rate,
                            .l2 = asked->l2,
                            .min_child_weight = asked->min_child_weight,
                            .constant_labels = asked->constant_labels};
    struct suite planner = *suite;
    if (suite->result.cases.count > 0) {
        planner.request = &plain;
        planner.result.data = (struct data_summary){0};
    }
    LIST_EACH (runner, &suite->runners)
        plan_grid(&planner, runner,
                  plan_is_on_cpu_driver(suite, runner) ? CPU_DRIVER_SHAPE : LEAK_SHAPE, specs,
                  error);
}

static bool is_answered(const struct result *result, const struct leak *open)
{
    if (open->status.outcome != OUTCOME_SKIPPED)
        return open->verdict != GROWTH_INCONCLUSIVE;
    /* A library that was not built for one way of using a GPU may have been checked in the other.
     */
    LIST_EACH (other, &result->leaks)
        if (other->status.outcome == OUTCOME_OK &&
            text_equal(other->spec.engine, open->spec.engine) &&
            result_is_gpu(result, other->spec.device) && result_is_gpu(result, open->spec.device))
            return true;
    return false;
}

bool stage_leak(struct suite *suite, struct error *error)
{
    spec_list specs = {0};
    plan_checks(suite, &specs, error);
    progress_begin(&suite->progress, "leak", specs.count, (double)specs.count);
    bool ok = suite_checkpoint(suite, error);
    LIST_EACH (spec, &specs)
        ok = ok && check(suite, spec, error);
    progress_end(&suite->progress);
    free(specs.items);
    LIST_EACH (leak, &suite->result.leaks)
        suite->result.unanswered |= !is_answered(&suite->result, leak);
    return ok;
}
