#include "bench/worker/leak/pace.h"

/* A leak ends in the usual time once it has ruled out caches of about so many entries. */
enum { CONVINCING_CYCLES = 8192 };

static const double HUGE_LEAK_BYTES = 0x1p28;

bool pace_leak_is_huge(const struct loop *loop)
{

    LIST_EACH (resource, &loop->resources)
        if (resource->growth.verdict == GROWTH_LEAK && resource->id != RESOURCE_MAPPED &&
            resource->growth.rise > HUGE_LEAK_BYTES && loop->cycles >= LEAST_PAGED_CYCLES)
            return true;
    return false;
}

/* `resident` is no longer sampled, so more cycles would not change it. */
static bool anything_rises(const struct loop *loop)
{
    LIST_EACH (resource, &loop->resources)
        if (resource->growth.is_rising && resource->id != RESOURCE_RESIDENT)
            return true;
    return false;
}

struct loop_limit pace_limit(const struct loop *loop, const struct loop_job *job)
{
    if (loop->verdict == GROWTH_INCONCLUSIVE && loop->cycles < LEAST_CYCLES)
        return (struct loop_limit){.cycles = LEAST_CYCLES, .seconds = job->too_few_s};
    if (loop->verdict == GROWTH_LEAK && loop->cycles >= CONVINCING_CYCLES)
        return (struct loop_limit){.cycles = job->suspect.cycles, .seconds = job->flat.seconds};
    if (loop->verdict >= GROWTH_INCONCLUSIVE)
        return job->suspect;
    return anything_rises(loop) ? job->rising : job->flat;
}
