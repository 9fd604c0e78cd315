#include "bench/commands/timing/wait_policy.h"

#include "base/intern.h"
#include "bench/commands/timing/sample.h"
#include "reports/analysis/explain.h"

#include <math.h>

enum { PAIRS = 3 };

static const double CLEAR_GAIN = 1.2;

static const char *const policies[] = {"active", "passive"};

/* These overrule OMP_WAIT_POLICY in LLVM's, Intel's and GNU's runtimes. */
static const char *const overrides[] = {"KMP_BLOCKTIME", "KMP_LIBRARY", "GOMP_SPINCOUNT"};

static const char *overrides_in(const struct environment *environment)
{
    const char *names = NULL;
    for (size_t i = 0; i < COUNT_OF(overrides); i++)
        if (environment_get(environment, overrides[i]))
            names = text_join(names, " and ", overrides[i]);
    return names;
}

/* With no variable set, the policy depends on the runtime and the processor, so both are tried. */
static bool is_in_effect(const struct environment *environment, const char *policy)
{
    return !overrides_in(environment) &&
           text_equal_any_case(environment_get(environment, "OMP_WAIT_POLICY"), policy);
}

/* How many times as fast the policy makes the case, by the median of pairs of samples taken in
 * turn. It stops at the first pair that shows no clear gain. NaN if a sample fails. */
static double gain_from(struct suite *suite, const struct case_spec *spec, const char *policy,
                        struct error *error)
{
    struct environment changed = {0};
    environment_copy(&changed, &suite->environment, error);
    for (size_t i = 0; i < COUNT_OF(overrides); i++)
        environment_set(&changed, overrides[i], NULL, error);
    environment_set(&changed, "OMP_WAIT_POLICY", policy, error);
    double gains[PAIRS];
    size_t count = 0;
    do {
        double usual_s = NAN;
        double changed_s = NAN;
        bench_try_case(suite, spec, &changed, &changed_s, error);
        bench_try_case(suite, spec, &suite->environment, &usual_s, error);
        gains[count++] = usual_s / changed_s;
    } while (count < PAIRS && gains[count - 1] >= CLEAR_GAIN);
    environment_free(&changed);
    double last = gains[count - 1];
    return last >= CLEAR_GAIN ? spread_of(gains, count).median : last;
}

static struct trial_notes describe_gain(const struct suite *suite, const struct bench_case *slow,
                                        const char *policy, double gain)
{
    const char *to_unset = overrides_in(&suite->environment);
    const char *remedy =
        to_unset ? text_format("Unset %s, and set OMP_WAIT_POLICY=%s.", to_unset, policy)
                 : text_format("Set OMP_WAIT_POLICY=%s.", policy);
    const char *evidence = text_format("The %s wait policy makes %u threads %.1f times as fast.",
                                       policy, slow->spec.threads, gain);
    return (struct trial_notes){.evidence = intern(evidence), .remedy = intern(remedy)};
}

static struct trial_notes try_policies(struct suite *suite, const struct bench_case *slow,
                                       struct error *error)
{
    for (size_t i = 0; i < COUNT_OF(policies); i++) {
        if (is_in_effect(&suite->environment, policies[i]))
            continue;
        double gain = gain_from(suite, &slow->spec, policies[i], error);
        if (isnan(gain))
            return (struct trial_notes){0};
        if (gain >= CLEAR_GAIN)
            return describe_gain(suite, slow, policies[i], gain);
    }
    return (struct trial_notes){.evidence = "Another wait policy does not help."};
}

void try_wait_policies(struct suite *suite, struct error *error)
{
    struct result *result = &suite->result;
    LIST_EACH (item, &result->cases) {
        /* The reference has its own threads, which no variable changes. */
        if (case_is_reference(&item->spec) || !timings_begins_backend(result, item))
            continue;
        const struct bench_case *slow = case_with_too_many_threads(result, &item->spec, error);
        if (!slow)
            continue;
        progress_begin(&suite->progress, "wait policy", 1, 1);
        progress_step_case(&suite->progress, &slow->spec, 1);
        struct bench_case *noted = &result->cases.items[slow - result->cases.items];
        noted->status.notes = try_policies(suite, slow, error);
        progress_end(&suite->progress);
    }
}
