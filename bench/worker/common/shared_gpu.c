#include "bench/worker/common/shared_gpu.h"

#include "base/os/clock.h"
#include "base/text.h"
#include "base/units.h"
#include "bench/engines/cuda.h"
#include "bench/engines/engine.h"
#include "bench/worker/common/announce.h"
#include "probes/counters/neighbours.h"

#include <math.h>

/* A context takes about this much of an H100 before its first buffer, and less of a small GPU. */
static const double MOST_CONTEXT_BYTES = 600 * 0x1p20, MOST_CONTEXT_SHARE = 1.0 / 32;

static bool takes_a_sample(const struct job *job)
{
    return job->kind == JOB_TRAIN || job->kind == JOB_BFGS || job->kind == JOB_CALL;
}

/* The sections of `verify` size their own buffers by the free memory. */
static double buffer_bytes(const struct job *job)
{
    if (job->kind == JOB_VERIFY)
        return 0;
    if (job->spec.workload == WORKLOAD_BFGS)
        return job_bfgs_bytes(&job->spec);
    const struct engine *engine = engine_for(&job->spec, &(struct error){0});
    return engine ? engine->estimate_memory(&job->spec).device_bytes : 0;
}

/* Gives NULL unless other programs leave too little memory. A case that is too large for the empty
 * GPU is not their doing. `own_contexts` is how many of the contexts on the GPU are ours. */
static const char *find_shortage(const struct shared_gpu *gpu, const struct job *job,
                                 unsigned own_contexts)
{
    struct gpu_memory memory = neighbours_memory(&gpu->meter);
    double context_bytes = fmin(MOST_CONTEXT_BYTES, MOST_CONTEXT_SHARE * memory.total_bytes);
    double needed = context_bytes + buffer_bytes(job);
    double held_by_others = memory.held_bytes - own_contexts * context_bytes;
    if (job->shares_host_memory || !(needed > memory.free_bytes && held_by_others > context_bytes))
        return NULL;
    const char *names = neighbours_names(&gpu->meter, "");
    return text_format("it needs about %s of the GPU's memory, and other programs leave %s of %s "
                       "free%s",
                       show_bytes(needed), show_bytes(memory.free_bytes),
                       show_bytes(memory.total_bytes), names ? text_format(": %s", names) : "");
}

bool shared_gpu_look(struct shared_gpu *gpu, const struct job *job, struct sample *sample,
                     struct error *error)
{
    *gpu = (struct shared_gpu){0};
    struct error no_meter = {0};
    const char *address = job->pci_address;
    worker_announce(PHASE_START_UP);
    if (text_equal(job->spec.device, CUDA_DEVICE))
        address = cuda_pci_address(&no_meter);
    double start = clock_seconds();
    if (!gpu_meter_open(&gpu->meter, "", address, &no_meter))
        gpu->meter = (struct gpu_meter){0};
    const char *shortage = find_shortage(gpu, job, 0);
    if (shortage)
        return FAIL(error, ERROR_BUSY, "%s", shortage);
    if (takes_a_sample(job)) {
        struct neighbour_load load = neighbours_load(&gpu->meter, "", job->spawned_at);
        sample->other_gpu_share = load.busy_share;
        sample->other_gpu_programs = load.names;
    }
    gpu->looked_s = clock_seconds() - start;
    return true;
}

/* A leak check or a test of the memory may have filled the GPU itself, so those are not excused. */
void shared_gpu_excuse(const struct shared_gpu *gpu, const struct job *job, struct error *error)
{
    if (error->kind != ERROR_FAILED || !(takes_a_sample(job) || job->kind == JOB_PROFILE))
        return;
    const char *shortage = find_shortage(gpu, job, 1);
    if (!shortage)
        return;
    *error = (struct error){0};
    error_set(error, ERROR_BUSY, "%s", shortage);
}
