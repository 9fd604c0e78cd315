/* One timed sample of the BFGS workload. */
#include "base/os/clock.h"
#include "bench/worker/worker.h"
#include "kernels/bfgs/bfgs.h"
#include "probes/counters/process.h"
#include "probes/counters/usage.h"
#include "reports/result/schema.h"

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
    worker_announce("start-up");
    if (on_cpu)
        self->pool = pool_open(job->spec.threads, POOL_PINNED, error);
    if (on_cpu ? !self->pool : !opencl_open(&self->session, job->spec.device, false, error))
        return false;
    double started = clock_seconds();
    sample->startup_s = started - job->spawned_at;
    worker_announce("build");
    self->program = on_cpu ? NULL : bfgs_build(&self->session, error);
    sample->build_s = clock_seconds() - started;
    return on_cpu || self->program;
}

static bool minimise(struct minimiser *self, size_t n, struct bench_case *outcome,
                     struct sample *sample, struct error *error)
{
    worker_announce("prepare");
    double start = clock_seconds();
    if (self->pool ? !bfgs_matrix_on_cpu(&self->matrix, n, self->pool, error)
                   : !bfgs_matrix_on_device(&self->matrix, n, &self->session, self->program, error))
        return false;
    sample->prepare_s = clock_seconds() - start;
    struct bfgs_outcome end;
    if (!bfgs_minimise(&self->matrix, n, worker_announce, &end, error))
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

bool run_bfgs_job(const struct job *job, struct result *reply, struct error *error)
{
    struct bench_case *outcome = record_add(&case_record, &reply->cases, error);
    struct sample *sample = outcome ? record_add(&sample_record, &outcome->samples, error) : NULL;
    struct usage_meter *meter = sample ? usage_meter_open("", error) : NULL;
    struct minimiser self = {0};
    bool ok = meter && start_up(&self, job, sample, error);
    if (ok) {
        struct usage before = usage_read(meter);
        ok = minimise(&self, job->spec.rows, outcome, sample, error);
        usage_record(before, usage_read(meter), sample);
        outcome->used.device = job->spec.device;
    }
    worker_announce("close");
    if (self.matrix.state)
        self.matrix.free(self.matrix.state);
    opencl_release_program(self.program);
    opencl_close(&self.session);
    pool_close(self.pool);
    usage_meter_close(meter);
    return ok;
}
