#include "bench/worker/trial.h"

#include "base/os/clock.h"
#include "base/text.h"
#include "bench/data/generate.h"
#include "bench/engines/cuda.h"
#include "reports/result/schema.h"

#include <math.h>
#include <stdlib.h>

enum {
    MIN_HELD_OUT = 1000,
    MAX_HELD_OUT = 50000,
    WARM_UP_ROWS = 4096,
    WARM_UP_TREES = 2,
    STRETCH_GROWTH = 4
};

static const double SHORT_STRETCH_S = 0.05;

static bool generate_dataset(const struct case_spec *spec, struct dataset *dataset,
                             struct error *error)
{
    size_t held_out = MIN_OF(MAX_OF(spec->rows / 4, MIN_HELD_OUT), MAX_HELD_OUT);
    struct pool *pool = pool_open(spec->threads, POOL_FLOATING, error);
    bool ok = pool && table_allocate(&dataset->training, spec->rows, spec->columns, error) &&
              table_allocate(&dataset->held_out, held_out, spec->columns, error);
    if (ok) {
        generate_table(&dataset->training, 0, spec->training.objective, spec->training.seed, pool);
        generate_table(&dataset->held_out, MAX_ROWS, spec->training.objective, spec->training.seed,
                       pool);
    }
    pool_close(pool);
    return ok;
}

bool trial_make_dataset(const struct job *job, struct dataset *dataset, struct error *error)
{
    struct data_summary summary = {0};
    bool ok = job->file.path ? table_file_read(&job->file, dataset, &summary, error)
                             : generate_dataset(&job->spec, dataset, error);
    for (size_t row = 0; ok && job->spec.constant_labels && row < dataset->training.rows; row++)
        dataset->training.targets[row] = 1;
    return ok && (text_equal(summary.hash, job->spec.data_hash) ||
                  FAIL(error, ERROR_USAGE, "%s changed while it was being used", job->file.path));
}

/* Drivers compile at a kernel's first launch, and libraries start their threads at the first call.
 * A small training of the same width and depth keeps that out of the timed one. */
static bool warm_up(struct trial *trial, struct error *error)
{
    struct table table = trial->dataset.training;
    struct training training = trial->spec->training;
    table.rows = MIN_OF(table.rows, WARM_UP_ROWS);
    training.trees = MIN_OF(training.trees, WARM_UP_TREES);
    record_init(&description_record, &trial->warm_up);
    bool ok = trial->engine->load(trial->state, &table, &training, error) &&
              trial->engine->boost(trial->state, training.trees, error) &&
              trial->engine->describe(trial->state, &trial->warm_up, error);
    trial->engine->unload(trial->state);
    return ok;
}

bool trial_open(struct trial *trial, const struct job *job, struct gbt_profile *profile,
                struct sample *sample, struct error *error)
{
    *trial = (struct trial){.spec = &job->spec, .engine = engine_for(&job->spec, error)};
    /* The tables come first: the engine may pin this thread, and their threads would inherit that.
     */
    worker_announce("data");
    double start = clock_seconds();
    if (!trial->engine || !trial_make_dataset(job, &trial->dataset, error))
        return false;
    trial->outputs = allocate(trial->dataset.held_out.rows, sizeof *trial->outputs, error);
    sample->data_s = clock_seconds() - start;

    worker_announce("start-up");
    trial->state = trial->outputs ? trial->engine->open(&job->spec, profile, error) : NULL;
    if (!trial->state)
        return false;
    trial->all_at_once =
        trial->engine->takes_all_rounds && trial->engine->takes_all_rounds(trial->state);
    start = clock_seconds();
    sample->startup_s = start - job->spawned_at - sample->data_s;

    worker_announce("build");
    if (trial->engine->build && !trial->engine->build(trial->state, error))
        return false;
    worker_announce("warm-up");
    bool ok = warm_up(trial, error);
    sample->build_s = clock_seconds() - start;
    return ok;
}

void trial_close(struct trial *trial)
{
    worker_announce("close");
    if (trial->state) {
        trial->engine->unload(trial->state);
        trial->engine->close(trial->state);
    }
    dataset_free(&trial->dataset);
    free(trial->outputs);
    *trial = (struct trial){0};
}

bool trial_load(struct trial *trial, const struct training *training, struct error *error)
{
    trial->stretch = trial->all_at_once ? training->trees : 1;
    return trial->engine->load(trial->state, &trial->dataset.training, training, error);
}

bool trial_boost(struct trial *trial, unsigned rounds, struct error *error)
{
    while (rounds > 0) {
        unsigned stretch = MIN_OF(rounds, trial->stretch);
        worker_announce("boost");
        double start = clock_seconds();
        if (!trial->engine->boost(trial->state, stretch, error))
            return false;
        if (stretch == trial->stretch && clock_seconds() - start < SHORT_STRETCH_S)
            trial->stretch *= STRETCH_GROWTH;
        rounds -= stretch;
    }
    return true;
}

static double log_loss(double log_odds, bool positive)
{
    double against = positive ? -log_odds : log_odds;
    return (against > 0 ? against : 0) + log1p(exp(-fabs(against)));
}

bool trial_loss(struct trial *trial, double *loss, struct error *error)
{
    const struct table *table = &trial->dataset.held_out;
    bool binary = trial->spec->training.objective == OBJECTIVE_BINARY;
    if (!trial->engine->predict(trial->state, table, trial->outputs, error))
        return false;
    double sum = 0;
    for (size_t row = 0; row < table->rows; row++) {
        double miss = trial->outputs[row] - (double)table->targets[row];
        sum += binary ? log_loss(trial->outputs[row], table->targets[row] > 0) : miss * miss;
    }
    *loss = binary ? sum / (double)table->rows : sqrt(sum / (double)table->rows);
    return true;
}

bool trial_open_gpu_meter(const struct job *job, struct gpu_meter *meter, struct error *error)
{
    const char *name = NULL;
    const char *address = job->pci_address;
    return (!text_equal(job->spec.device, CUDA_DEVICE) || cuda_open(&name, &address, error)) &&
           gpu_meter_open(meter, "", address, error);
}
