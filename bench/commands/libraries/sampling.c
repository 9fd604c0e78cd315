#include "bench/commands/libraries/sampling.h"

#include "base/intern.h"
#include "base/os/clock.h"
#include "bench/commands/timing/controls.h"
#include "bench/commands/timing/sample.h"
#include "bench/engines/engine.h"

#include <stdlib.h>

enum { LEAST_ROUNDS = 3, USUAL_ROUNDS = 5 };

/* One sample may take this share of the time that is left, so a library that hangs leaves time for
 * the others. The last case to be tried gets more. It is usually LightGBM on a device, whose first
 * build of its kernels is lost if it is stopped. */
static const double SAMPLE_SHARE = 0.6, LAST_TRIAL_SHARE = 0.85;

/* A GPU's driver alone may need this long to start. */
static const double SHORTEST_SAMPLE_S = 2;

static size_t count_rounds(const struct request *request)
{
    if (request->repeats)
        return MAX_OF(request->repeats, LEAST_ROUNDS);
    return request->quick ? LEAST_ROUNDS : USUAL_ROUNDS;
}

/* A case that was stopped keeps the samples that it has, and gets no further turn. */
static bool has_turn(const struct bench_case *item, size_t round)
{
    return item->is_extra && bench_is_waiting(item) && item->samples.count == round;
}

static bool sample_within(struct suite *suite, struct bench_case *item, double limit_s,
                          struct error *error)
{
    expected_model_list no_models = {0}; /* only the reference's model is checked */
    suite->job_deadline = clock_seconds() + limit_s;
    bool ok = bench_take_sample(suite, &no_models, item, error);
    suite->job_deadline = 0;
    /* Nobody asked for this case, so a Python that is too old for it must not end the run. */
    if (error->kind == ERROR_USAGE && engine_runs_in_python(&item->spec)) {
        item->status = status_skipped(intern(error->message));
        *error = (struct error){0};
        ok = true;
    }
    if (item->status.outcome == OUTCOME_SKIPPED && item->samples.count > 0)
        item->status = (struct status){.outcome = OUTCOME_OK};
    free(no_models.items);
    return ok;
}

static double share_for(const struct result *result, const struct bench_case *item)
{
    LIST_EACH (other, &result->cases)
        if (other != item && has_turn(other, 0))
            return SAMPLE_SHARE;
    return item->status.is_pending ? LAST_TRIAL_SHARE : SAMPLE_SHARE;
}

static bool take_turn(struct suite *suite, struct bench_case *item, double deadline,
                      struct error *error)
{
    double limit_s = share_for(&suite->result, item) * (deadline - clock_seconds());
    if (limit_s < SHORTEST_SAMPLE_S) {
        if (item->status.is_pending)
            item->status = status_put_off("no time was left");
        return true;
    }
    progress_step_case(&suite->progress, &item->spec, 1);
    return suite_time_controls_if_due(suite, error) && sample_within(suite, item, limit_s, error);
}

bool sample_extra_cases(struct suite *suite, double deadline, struct error *error)
{
    size_t rounds = count_rounds(suite->request);
    size_t steps = 0;
    LIST_EACH (item, &suite->result.cases)
        if (has_turn(item, 0))
            steps += rounds;
    if (steps == 0)
        return true;
    progress_begin(&suite->progress, "libraries", steps, (double)steps);
    bool ok = true;
    for (size_t round = 0; round < rounds; round++)
        LIST_EACH (item, &suite->result.cases)
            if (ok && has_turn(item, round))
                ok = take_turn(suite, item, deadline, error);
    progress_end(&suite->progress);
    return ok && (clock_seconds() > deadline || suite_time_controls(suite, error));
}
