#include "bench/commands/libraries/sampling.h"

#include "base/intern.h"
#include "base/os/clock.h"
#include "bench/commands/timing/controls.h"
#include "bench/commands/timing/sample.h"
#include "bench/commands/timing/thrift.h"
#include "bench/engines/engine.h"
#include "bench/experiment/stop_rules.h"

#include <math.h>
#include <stdlib.h>

enum { LEAST_ROUNDS = 3, USUAL_ROUNDS = 5 };

/* One sample may take this share of the time that is left, so a library that hangs leaves time for
 * the others. The last case to be tried gets more. It is usually LightGBM on a device, whose first
 * build of its kernels is lost if it is stopped. */
static const double SAMPLE_SHARE = 0.6, LAST_TRIAL_SHARE = 0.85;

/* Workers that start ahead get this share of the time for it. One takes a fifth of this room. */
static const double HEAD_START_SHARE = 0.25, ROOM_FOR_A_WORKER_BYTES = 1e9;

/* A GPU's driver alone may need this long to start. */
static const double SHORTEST_SAMPLE_S = 2;

static size_t count_rounds(const struct suite *suite)
{
    const struct request *request = suite->request;
    if (request->repeats)
        return MAX_OF(request->repeats, LEAST_ROUNDS);
    return request->quick || suite->result.kind == RESULT_RUN ? LEAST_ROUNDS : USUAL_ROUNDS;
}

struct trials {
    struct suite *suite;
    double deadline;
    struct head_start *head_starts; /* [entry] */
};

static double share_for(const struct result *result, const struct bench_case *item)
{
    LIST_EACH (other, &result->cases)
        if (other != item && other->is_extra && other->status.is_pending)
            return SAMPLE_SHARE;
    return item->status.is_pending ? LAST_TRIAL_SHARE : SAMPLE_SHARE;
}

static double seconds_for(const struct trials *trials, const struct bench_case *item)
{
    return share_for(&trials->suite->result, item) * (trials->deadline - clock_seconds());
}

/* A case that was stopped keeps the samples that it has, and gets no further turn. */
static bool has_turn(const struct experiment *experiment, const struct entry *entry)
{
    const struct trials *trials = experiment->rule.context;
    const struct bench_case *item = entry->arms[0].item;
    const struct head_start *head_start = &trials->head_starts[entry - experiment->entries.items];
    if (head_start->workers.count == 0 && thrift_has_enough(trials->suite, item))
        return false;
    return experiment->round < experiment->rule.most_rounds &&
           entry_samples(entry) == experiment->round &&
           seconds_for(trials, item) >= SHORTEST_SAMPLE_S;
}

static void set_deadline(void *context, struct entry *entry, struct error *error)
{
    const struct trials *trials = context;
    struct suite *suite = trials->suite;
    progress_step_case(&suite->progress, &entry->arms[0].item->spec, 1);
    suite_time_controls_if_due(suite, error);
    suite->site.job_deadline = clock_seconds() + seconds_for(trials, entry->arms[0].item);
}

static void lift_deadline(void *context, struct entry *entry, struct error *error)
{
    const struct trials *trials = context;
    struct bench_case *item = entry->arms[0].item;
    trials->suite->site.job_deadline = 0;
    suite_date_sample(trials->suite, item);
    /* Nobody asked for this case, so a Python that is too old for it must not end the run. */
    if (error->kind == ERROR_USAGE && engine_runs_in_python(&item->spec)) {
        item->status = status_skipped(intern(error->message));
        *error = (struct error){0};
    }
    if (item->status.outcome == OUTCOME_SKIPPED && item->samples.count > 0)
        item->status = (struct status){.outcome = OUTCOME_OK};
    suite_checkpoint(trials->suite, error);
}

/* A worker on a GPU would hold some of its memory while others are timed there. */
static bool gains_by_head_start(const struct entry *entry)
{
    const struct case_spec *spec = &entry->arms[0].item->spec;
    return engine_runs_in_python(spec) && case_is_on_cpu(spec);
}

/* Each worker needs a CPU to start on, and room to wait in. */
static size_t count_samples_ahead(const struct suite *suite, const struct experiment *experiment)
{
    size_t cases = 0;
    LIST_EACH (entry, &experiment->entries)
        cases += gains_by_head_start(entry);
    size_t workers = (size_t)fmin(site_usable_cpus(&suite->site),
                                  memory_room("").bytes / ROOM_FOR_A_WORKER_BYTES);
    if (cases == 0 || workers < 2)
        return 0;
    return MIN_OF(workers / cases, experiment->rule.most_rounds);
}

static void start_ahead(const struct trials *trials, struct experiment *experiment,
                        struct error *error)
{
    struct site *site = &trials->suite->site;
    size_t samples = count_samples_ahead(trials->suite, experiment);
    site->job_deadline = clock_seconds() + HEAD_START_SHARE * (trials->deadline - clock_seconds());
    for (size_t i = 0; i < experiment->entries.count; i++) {
        struct entry *entry = &experiment->entries.items[i];
        if (gains_by_head_start(entry))
            case_start_ahead(&entry->arms[0], &trials->head_starts[i], samples, error);
    }
    site->job_deadline = 0;
    for (size_t i = 0; i < experiment->entries.count; i++)
        head_start_await(&trials->head_starts[i]);
}

static bool run_trials(struct trials *trials, struct experiment *experiment, struct error *error)
{
    trials->head_starts = allocate(experiment->entries.count, sizeof *trials->head_starts, error);
    if (!trials->head_starts)
        return false;
    start_ahead(trials, experiment, error);
    bool ok = error->kind == ERROR_NONE && experiment_run(experiment, error);
    for (size_t i = 0; i < experiment->entries.count; i++)
        head_start_close(&trials->head_starts[i]);
    free(trials->head_starts);
    return ok;
}

bool sample_extra_cases(struct suite *suite, double deadline, struct error *error)
{
    struct trials trials = {.suite = suite, .deadline = deadline};
    struct experiment experiment = {
        .rule = {.wants_sample = has_turn, .most_rounds = count_rounds(suite), .context = &trials},
        .observer = {
            .before_sample = set_deadline, .after_sample = lift_deadline, .context = &trials}};
    LIST_EACH (item, &suite->result.cases)
        if (item->is_extra && item->status.is_pending)
            experiment_add(&experiment, bench_arm(suite, item), error);
    size_t steps = experiment.entries.count * experiment.rule.most_rounds;
    if (steps == 0)
        return error->kind == ERROR_NONE;
    progress_begin(&suite->progress, "libraries", steps, (double)steps);
    bool ok = run_trials(&trials, &experiment, error);
    progress_end(&suite->progress);
    LIST_EACH (entry, &experiment.entries)
        if (ok && entry->arms[0].item->status.is_pending)
            entry->arms[0].item->status = status_put_off("no time was left");
    experiment_free(&experiment);
    return ok && (clock_seconds() > deadline || suite_time_controls(suite, error));
}
