/* An open engine with its case's tables: what every training job starts from. */
#pragma once

#include "bench/engines/engine.h"
#include "bench/worker/worker.h"
#include "probes/counters/gpu.h"

struct trial {
    const struct case_spec *spec;
    const struct engine *engine;
    void *state;
    struct dataset dataset;
    double *outputs; /* one for each held-out row */
    struct description warm_up;
    unsigned stretch; /* rounds a call */
    bool all_at_once; /* the engine takes all rounds in one call */
};

/* Opens the engine, makes the tables, builds and warms up, and fills those times into `sample`.
 * `trial_close` follows, even after a failure. */
bool trial_open(struct trial *trial, const struct job *job, struct gbt_profile *profile,
                struct sample *sample, struct error *error);
void trial_close(struct trial *trial);

bool trial_make_dataset(const struct job *job, struct dataset *dataset, struct error *error);

bool trial_load(struct trial *trial, const struct training *training, struct error *error);

/* Boosts in stretches short enough to show progress between them. */
bool trial_boost(struct trial *trial, unsigned rounds, struct error *error);

/* Log loss or RMSE on the held-out rows. */
bool trial_loss(struct trial *trial, double *loss, struct error *error);

/* For the GPU of a case whose engine is open. */
bool trial_open_gpu_meter(const struct job *job, struct gpu_meter *meter, struct error *error);
