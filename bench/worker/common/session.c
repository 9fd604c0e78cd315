#include "bench/worker/common/session.h"

#include "base/os/clock.h"
#include "base/text.h"
#include "bench/engines/cuda.h"
#include "bench/worker/common/announce.h"
#include "bench/worker/common/dataset.h"
#include "bench/worker/common/refusal.h"
#include "kernels/gbt/arithmetic.h"
#include "reports/result/schema.h"

#include <math.h>
#include <stdlib.h>

enum { WARM_UP_ROWS = 4096, WARM_UP_TREES = 2 };

/* A call that took less than this is followed by one with so many times the work. */
static const double SHORT_CALL_S = 0.05;
enum { CALL_GROWTH = 4 };

/* A call that cannot be split gets the time that it would take at these rates. They are about a
 * tenth of what the slowest library manages on one core. */
static const double LOADED_CELLS_PER_S = 1e6, BOOSTED_CELLS_PER_S = 1e7,
                    DESCRIBED_LEAVES_PER_S = 2e4, LEAVES_GROWN_IN_PYTHON_PER_S = 2e3;

/* The first call to predict takes about so many steps down the trees. */
static const double FIRST_PREDICTION_STEPS = 1e7;

static double cells_of(const struct table *table)
{
    return (double)table->rows * (double)table->columns;
}

static double most_leaves(const struct case_spec *spec)
{
    return fmin(1U << spec->training.depth, (double)spec->rows);
}

/* A card launches the kernels that bin only for a table with a full sample. */
static size_t warm_up_rows(const struct job *job)
{
    return job->on_gpu && case_is_reference(&job->spec) ? GBT_SAMPLE_ROWS : WARM_UP_ROWS;
}

/* Drivers compile at a kernel's first launch, and libraries start their threads at the first call.
 * A small training of the same width and depth keeps that out of the timed one. */
static bool warm_up(struct session *session, const struct job *job, struct error *error)
{
    struct table table = table_rows(&session->dataset.training, 0, warm_up_rows(job));
    struct training training = session->spec->training;
    worker_announce_long(PHASE_WARM_UP, cells_of(&table) / LOADED_CELLS_PER_S);
    training.trees = MIN_OF(training.trees, WARM_UP_TREES);
    record_init(&description_record, &session->warm_up);
    bool has_trained = session->engine->load(session->state, &table, &training, error) &&
                       session->engine->boost(session->state, training.trees, error);
    bool ok = has_trained && session->engine->describe(session->state, &session->warm_up, error);
    session->engine->unload(session->state);
    if (!has_trained && !job->settings_have_worked)
        refusal_recognise(session->engine, session->spec, &table, &training, error);
    return ok;
}

bool session_open(struct session *session, const struct job *job, struct gbt_profile *profile,
                  struct sample *sample, struct error *error)
{
    *session = (struct session){.spec = &job->spec, .engine = engine_for(&job->spec, error)};
    /* The tables come first: the engine may pin this thread, and their threads would inherit that.
     */
    double start = clock_seconds();
    if (!session->engine || !dataset_for_job(job, &session->dataset, error) ||
        !predictions_reserve(&session->predictions, session->dataset.held_out.rows,
                             training_outputs(&job->spec.training), error))
        return false;
    sample->data_s = clock_seconds() - start;

    worker_announce(PHASE_START_UP);
    session->state = session->engine->open(&job->spec, profile, error);
    if (!session->state)
        return false;
    session->all_at_once =
        session->engine->takes_all_rounds && session->engine->takes_all_rounds(session->state);
    sample->startup_s = clock_seconds() - job->spawned_at - sample->data_s;
    if (job->sample.takes_turns && worker_report_turn((struct turn_report){0}) == 0)
        return FAIL(error, ERROR_BUSY, "it was not run");

    start = clock_seconds();
    worker_announce(PHASE_BUILD);
    bool ok = (!session->engine->build || session->engine->build(session->state, error)) &&
              warm_up(session, job, error);
    sample->build_s = clock_seconds() - start;
    return ok;
}

void session_close(struct session *session)
{
    worker_announce(PHASE_CLOSE);
    if (session->state) {
        session->engine->unload(session->state);
        session->engine->close(session->state);
    }
    dataset_free(&session->dataset);
    free(session->predictions.values);
    *session = (struct session){0};
}

void session_announce_load(const struct session *session)
{
    worker_announce_long(PHASE_PREPARE, cells_of(&session->dataset.training) / LOADED_CELLS_PER_S);
}

bool session_load(struct session *session, const struct training *training, struct error *error)
{
    session->rounds_per_call = session->all_at_once ? training->trees : 1;
    return session->engine->load(session->state, &session->dataset.training, training, error);
}

bool session_boost(struct session *session, unsigned rounds, struct error *error)
{
    double unsplittable_rounds = session->all_at_once ? rounds : 1;
    double unsplittable_trees = unsplittable_rounds * training_outputs(&session->spec->training);
    double allowance_s =
        unsplittable_trees * cells_of(&session->dataset.training) / BOOSTED_CELLS_PER_S;
    if (session->engine->runs_in_python)
        allowance_s +=
            unsplittable_trees * most_leaves(session->spec) / LEAVES_GROWN_IN_PYTHON_PER_S;
    while (rounds > 0) {
        unsigned now = MIN_OF(rounds, session->rounds_per_call);
        worker_announce_long(PHASE_BOOST, allowance_s);
        double start = clock_seconds();
        if (!session->engine->boost(session->state, now, error))
            return false;
        if (now == session->rounds_per_call && clock_seconds() - start < SHORT_CALL_S)
            session->rounds_per_call *= CALL_GROWTH;
        rounds -= now;
    }
    return true;
}

static void add_losses(const struct training *training, const struct table *batch,
                       const struct predictions *predictions, struct evaluation *sum)
{
    const struct objective_type *objective = &objectives[training->objective];
    size_t outputs = training_outputs(training);
    for (size_t i = 0; i < batch->rows * predictions->per_row; i++)
        sum->is_finite &= isfinite(predictions->values[i]) != 0;
    if (predictions->per_row != outputs) {
        sum->loss = NAN;
        return;
    }
    for (size_t row = 0; row < batch->rows; row++)
        sum->loss += objective->loss_of_row(predictions->values + row * outputs, outputs,
                                            (double)batch->targets[row]);
}

static void keep_scores(const struct session *session, size_t first_row, size_t rows,
                        struct evaluation *sum)
{
    const struct predictions *predictions = &session->predictions;
    size_t all_rows = session->dataset.held_out.rows;
    size_t wanted = MIN_OF(all_rows, KEPT_PREDICTIONS);
    for (size_t i = sum->score_count; i < wanted && predictions->per_row > 0; i++) {
        size_t row = i * all_rows / wanted - first_row;
        if (row >= rows)
            return;
        sum->scores[sum->score_count++] =
            predictions->values[row * predictions->per_row + i % predictions->per_row];
    }
}

bool session_evaluate(struct session *session, struct evaluation *evaluation, struct error *error)
{
    const struct table *table = &session->dataset.held_out;
    const struct training *training = &session->spec->training;
    const struct objective_type *objective = &objectives[training->objective];
    double trees = (double)training->trees * training_outputs(training);
    size_t batch_rows = (size_t)ceil(FIRST_PREDICTION_STEPS / trees / training->depth);
    *evaluation = (struct evaluation){.is_finite = true};
    for (size_t row = 0; row < table->rows;) {
        struct table batch = table_rows(table, row, batch_rows);
        worker_announce(PHASE_PREDICT);
        double start = clock_seconds();
        if (!session->engine->predict(session->state, &batch, &session->predictions, error))
            return false;
        add_losses(training, &batch, &session->predictions, evaluation);
        keep_scores(session, row, batch.rows, evaluation);
        if (clock_seconds() - start < SHORT_CALL_S)
            batch_rows *= CALL_GROWTH;
        row += batch.rows;
    }
    evaluation->loss = objective->loss_from_mean(evaluation->loss / (double)table->rows);
    return true;
}

bool session_describe(struct session *session, struct description *used, struct error *error)
{
    const struct case_spec *spec = session->spec;
    double trees = (double)spec->training.trees * training_outputs(&spec->training);
    double leaves = trees * most_leaves(spec);
    worker_announce_long(PHASE_PREDICT, leaves / DESCRIBED_LEAVES_PER_S);
    if (session->predictions.per_row != training_outputs(&spec->training))
        used->outputs_per_row = (double)session->predictions.per_row;
    return session->engine->describe(session->state, used, error);
}

bool session_open_gpu_meter(const struct job *job, struct gpu_meter *meter, struct error *error)
{
    bool on_cuda = text_equal(job->spec.device, CUDA_DEVICE);
    return gpu_meter_open(meter, "", on_cuda ? cuda_pci_address(error) : job->pci_address, error);
}
