/* A GPU may be shared with other programs. Those are neither a fault of the driver nor a slowdown,
 * so each worker looks at its GPU before it opens it. The look is part of no time that we report.
 */
#pragma once

#include "bench/protocol/job.h"
#include "probes/counters/gpu.h"

struct shared_gpu {
    struct gpu_meter meter; /* it reads nothing if the GPU has no counters */
    double looked_s;        /* how long the look took */
};

/* Notes the other programs in `sample`, if the job takes one. Fails with ERROR_BUSY if they
 * leave too little of the GPU's memory for the job. */
bool shared_gpu_look(struct shared_gpu *gpu, const struct job *job, struct sample *sample,
                     struct error *error);

/* For a job that has failed and freed its buffers. If other programs have filled the GPU since the
 * look, the error becomes that shortage. */
void shared_gpu_excuse(const struct shared_gpu *gpu, const struct job *job, struct error *error);
