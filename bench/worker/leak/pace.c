#include "bench/worker/leak/pace.h"

#include "reports/analysis/loop_verdict.h"

#include <math.h>

/* A leak ends in the usual time once it has ruled out caches of about so many entries. */
enum { CONVINCING_CYCLES = 8192 };

static const double HUGE_LEAK_BYTES = 0x1p28;

/* No pool has more, and the whole machine shares its process ids. */
static const double HUGE_LEAK_PROCESSES = 256;

/* What the recording of a clear leak takes, beyond its start-up: so many calls, each as slow as
 * two, and two counts of Python's objects. */
static const double RECORDED_CYCLES = 2 * 15, COUNTING_S = 3;

static bool is_huge(const struct loop *loop, const struct resource *resource)
{
    if (resource->id == RESOURCE_CHILDREN)
        return resource->growth.rise > HUGE_LEAK_PROCESSES;
    return resource->id != RESOURCE_MAPPED && resource->growth.rise > HUGE_LEAK_BYTES &&
           loop->cycles >= LEAST_PAGED_CYCLES;
}

bool pace_leak_is_huge(const struct loop *loop)
{
    LIST_EACH (resource, &loop->resources)
        if (resource->growth.verdict == GROWTH_LEAK && is_huge(loop, resource))
            return true;
    return false;
}

/* The loop uses all the time that the recording leaves, since each cycle rules out a larger cache.
 */
static double seconds_for_clear_leak(const struct loop *loop, const struct loop_job *job)
{
    double seconds =
        job->clear_leak_s - loop->startup_s - RECORDED_CYCLES * loop->cycle_s - COUNTING_S;
    return fmax(seconds, loop->startup_s + 1.5 * LEAST_CYCLES * loop->cycle_s);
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
    if (job->clear_leak_s > 0 && loop_leak_is_clear(loop))
        return (struct loop_limit){
            .cycles = job->suspect.cycles,
            .seconds = fmin(seconds_for_clear_leak(loop, job), job->suspect.seconds)};
    if (loop->verdict == GROWTH_LEAK && loop->cycles >= CONVINCING_CYCLES)
        return (struct loop_limit){.cycles = job->suspect.cycles, .seconds = job->flat.seconds};
    if (loop->verdict >= GROWTH_INCONCLUSIVE)
        return job->suspect;
    return anything_rises(loop) ? job->rising : job->flat;
}
