#include "bench/commands/timing/wait_policy.h"

#include "base/intern.h"
#include "bench/commands/timing/sample.h"
#include "bench/experiment/stop_rules.h"
#include "reports/analysis/explain.h"
#include "reports/result/schema.h"

#include <math.h>

/* A policy is worth advice if it makes a case so much faster. */
static const double CLEAR_GAIN = 0.2;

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

/* The case's time with the policy, against its time as things are. NaN if a sample fails. */
static struct ratio try_policy(struct suite *suite, const struct case_spec *spec,
                               const char *policy, struct error *error)
{
    struct environment changed = {0};
    environment_copy(&changed, &suite->site.environment.variables, error);
    for (size_t i = 0; i < COUNT_OF(overrides); i++)
        environment_set(&changed, overrides[i], NULL, error);
    environment_set(&changed, "OMP_WAIT_POLICY", policy, error);
    struct bench_case items[] = {case_for_a_trial(spec), case_for_a_trial(spec)};
    struct arm with_policy = bench_arm(suite, &items[1]);
    with_policy.variables = &changed;
    struct experiment experiment = {.rule = stop_unless_faster(CLEAR_GAIN)};
    const struct entry *entry =
        experiment_add_pair(&experiment, bench_arm(suite, &items[0]), with_policy, error);
    struct ratio ratio = {.value = NAN};
    if (entry && experiment_run(&experiment, error))
        ratio = entry_ratio(&experiment, entry);
    experiment_free(&experiment);
    record_free(&case_record, &items[0]);
    record_free(&case_record, &items[1]);
    environment_free(&changed);
    return ratio;
}

static struct trial_notes describe_gain(const struct suite *suite, const struct bench_case *slow,
                                        const char *policy, double gain)
{
    const char *to_unset = overrides_in(&suite->site.environment.variables);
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
    bool is_ruled_out = true;
    for (size_t i = 0; i < COUNT_OF(policies); i++) {
        if (is_in_effect(&suite->site.environment.variables, policies[i]))
            continue;
        struct ratio ratio = try_policy(suite, &slow->spec, policies[i], error);
        if (ratio_verdict(ratio, CLEAR_GAIN) == COMPARISON_FASTER)
            return describe_gain(suite, slow, policies[i], 1 / ratio.value);
        is_ruled_out &= ratio.value >= 1 / (1 + CLEAR_GAIN);
    }
    return (struct trial_notes){.evidence =
                                    is_ruled_out ? "Another wait policy does not help." : NULL};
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
