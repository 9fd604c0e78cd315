/* One timed sample of the BFGS workload. */
#include "base/os/clock.h"
#include "bench/worker/common/announce.h"
#include "bench/worker/worker.h"
#include "kernels/bfgs/bfgs.h"
#include "probes/counters/process.h"
#include "probes/counters/usage.h"

struct minimiser {
    struct pool *pool;
    struct opencl_session session;
    cl_program program;
    struct bfgs_matrix matrix;
};

static bool start_up(struct minimiser *self, const struct job *job, struct sample *sample,
                     struct error *error)
{
    bool on_cpu = case_is_on_cpu(&job->spec);
    worker_announce(PHASE_START_UP);
    if (on_cpu)
        self->pool = pool_open(job->spec.threads, POOL_PINNED, error);
    if (on_cpu ? !self->pool : !opencl_open(&self->session, job->spec.device, false, error))
        return false;
    double started = clock_seconds();
    sample->startup_s = started - job->spawned_at;
    worker_announce(PHASE_BUILD);
    self->program = on_cpu ? NULL : bfgs_build(&self->session, error);
    sample->build_s = clock_seconds() - started;
    return on_cpu || self->program;
}

static bool minimise(struct minimiser *self, size_t n, struct sample_reply *outcome,
                     struct error *error)
{
    struct sample *sample = &outcome->sample;
    worker_announce(PHASE_PREPARE);
    double start = clock_seconds();
    if (self->pool ? !bfgs_matrix_on_cpu(&self->matrix, n, self->pool, error)
                   : !bfgs_matrix_on_device(&self->matrix, n, &self->session, self->program, error))
        return false;
    sample->prepare_s = clock_seconds() - start;
    struct bfgs_outcome end;
    if (!bfgs_minimise(&self->matrix, n, worker_announce_step, &end, error))
        return false;
    sample->boost_s = clock_seconds() - start - sample->prepare_s;
    sample->iteration_s = sample->boost_s / end.iterations;
    sample->update_s = end.update_seconds / end.updates;
    sample->peak_memory_bytes = process_peak_resident_bytes();
    outcome->loss = end.value;
    outcome->used.iterations = end.iterations;
    outcome->used.largest_gradient = end.largest_gradient;
    return end.largest_gradient < BFGS_TOLERANCE ||
           FAIL(error, ERROR_WRONG,
                "it did not converge: after %u iterations the largest gradient component is %g",
                end.iterations, end.largest_gradient);
}

static void release(struct minimiser *self)
{
    if (self->matrix.state)
        self->matrix.free(self->matrix.state);
    self->matrix.state = NULL;
    opencl_release_program(self->program);
}

static bool minimise_with_groups_that_fit(struct minimiser *self, size_t n,
                                          struct sample_reply *outcome, struct error *error)
{
    bool ok = minimise(self, n, outcome, error);
    while (opencl_shrink_groups(&self->session)) {
        *error = (struct error){0};
        release(self);
        self->program = bfgs_build(&self->session, error);
        ok = self->program && minimise(self, n, outcome, error);
    }
    return ok;
}

bool run_bfgs_job(const struct job *job, struct reply *reply, struct error *error)
{
    struct sample_reply *outcome = &reply->timing;
    struct sample *sample = &outcome->sample;
    struct usage_meter *meter = usage_meter_open("", error);
    struct minimiser self = {0};
    bool ok = meter && start_up(&self, job, sample, error);
    if (ok) {
        struct usage before = usage_read(meter);
        ok = minimise_with_groups_that_fit(&self, job->spec.unknowns, outcome, error);
        usage_record(before, usage_read(meter), sample);
        outcome->used.device = job->spec.device;
    }
    worker_announce(PHASE_CLOSE);
    release(&self);
    opencl_close(&self.session);
    pool_close(self.pool);
    usage_meter_close(meter);
    return ok;
}
