/* A session is an open engine with its case's tables. Every job that trains starts from one. It
 * splits long work into calls that are short enough to show progress between them. */
#pragma once

#include "bench/engines/engine.h"
#include "bench/protocol/job.h"
#include "probes/counters/gpu.h"

struct session {
    const struct case_spec *spec;
    const struct engine *engine;
    void *state;
    struct dataset dataset;
    struct predictions predictions;
    struct description warm_up;
    unsigned rounds_per_call;
    bool all_at_once; /* the engine takes all rounds in one call */
};

/* Opens the engine, makes the tables, builds and warms up, and fills those times into `sample`.
 * `session_close` follows, even after a failure. */
bool session_open(struct session *session, const struct job *job, struct gbt_profile *profile,
                  struct sample *sample, struct error *error);
void session_close(struct session *session);

/* These are two calls, so that announcing stays out of the time that loading takes. */
void session_announce_load(const struct session *session);
bool session_load(struct session *session, const struct training *training, struct error *error);
bool session_boost(struct session *session, unsigned rounds, struct error *error);

/* The objective's loss on the held-out rows. It is NaN if the engine has another number of outputs,
 * as it may with the user's own parameters. `is_finite` says whether all outputs are. */
struct evaluation {
    double loss;
    bool is_finite;
    double scores[KEPT_PREDICTIONS]; /* one output each of evenly spaced rows */
    size_t score_count;
};

bool session_evaluate(struct session *session, struct evaluation *evaluation, struct error *error);

bool session_describe(struct session *session, struct description *used, struct error *error);

/* For the GPU of a case whose engine is open. */
bool session_open_gpu_meter(const struct job *job, struct gpu_meter *meter, struct error *error);
