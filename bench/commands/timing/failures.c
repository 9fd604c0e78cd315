#include "bench/commands/timing/failures.h"

#include "base/intern.h"
#include "bench/commands/timing/sample.h"
#include "bench/commands/trials/folders.h"
#include "bench/target/workloads/fit.h"
#include "reports/analysis/findings.h"

static enum outcome train(const struct trial *trial, const struct environment *environment,
                          struct error *error)
{
    return bench_try_case(trial->suite, trial->backend, environment, error);
}

/* A case that the result holds already spares a worker. A long one would take minutes. */
static enum outcome outcome_on_cpu(struct suite *suite, const struct case_spec *failed,
                                   struct error *error)
{
    struct case_spec spec = *failed;
    spec.device = CPU_DEVICE;
    LIST_EACH (item, &suite->result.cases)
        if (case_same_backend(&item->spec, &spec) && case_same_task(&item->spec, &spec) &&
            !item->status.is_pending)
            return item->status.outcome;
    if (spec.is_long || fit_objection(&suite->result, &spec, memory_room("")))
        return OUTCOME_SKIPPED;
    return bench_try_case(suite, &spec, &suite->site.environment.variables, error);
}

static struct trial_notes examine(struct suite *suite, const struct case_spec *spec,
                                  enum outcome outcome, struct error *error)
{
    struct trial trial = {.suite = suite, .backend = spec, .run = train};
    struct trial_notes notes = experiment_with_folders(&trial, outcome, error);
    if (notes.remedy || case_is_on_cpu(spec) || workload_of(spec)->is_users_own)
        return notes;
    enum outcome on_cpu = outcome_on_cpu(suite, spec, error);
    if (on_cpu == OUTCOME_SKIPPED)
        return notes;
    const char *evidence = "The same case fails on the CPU too.";
    if (on_cpu == OUTCOME_OK) {
        evidence = "The same case works on the CPU.";
        notes.way_around = "Train on the CPU for now.";
    }
    notes.evidence = intern(text_join(notes.evidence, " ", evidence));
    return notes;
}

static bool needs_examining(const struct result *result, const struct bench_case *item)
{
    return status_failed(&item->status) && !item->status.traceback &&
           case_failure_is_news(result, item);
}

void examine_failed_cases(struct suite *suite, struct error *error)
{
    size_t steps = 0;
    LIST_EACH (item, &suite->result.cases)
        steps += needs_examining(&suite->result, item);
    if (steps == 0)
        return;
    progress_begin(&suite->progress, "examine", steps, (double)steps);
    LIST_EACH (item, &suite->result.cases) {
        if (error->kind != ERROR_NONE || !needs_examining(&suite->result, item))
            continue;
        progress_step_case(&suite->progress, &item->spec, 1);
        item->status.notes = examine(suite, &item->spec, item->status.outcome, error);
    }
    progress_end(&suite->progress);
}

struct trial_notes examine_by_training(struct suite *suite, const struct case_spec *spec,
                                       enum outcome outcome, struct error *error)
{
    /* A hang would take the whole timeout again. */
    if (outcome == OUTCOME_TIMED_OUT ||
        bench_try_case(suite, spec, &suite->site.environment.variables, error) != outcome)
        return (struct trial_notes){0};
    return examine(suite, spec, outcome, error);
}
