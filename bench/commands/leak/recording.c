#include "bench/commands/leak/recording.h"

#include "base/os/system.h"
#include "bench/commands/leak/ledger_setup.h"
#include "reports/analysis/leaks.h"
#include "reports/result/schema.h"

#include <math.h>

/* The first tally comes after so many cycles, or fewer if they are slow. */
enum { FEWEST_FIRST_CYCLES = 2, USUAL_FIRST_CYCLES = 16, FEWEST_CYCLES = 4 * FEWEST_FIRST_CYCLES };
static const double FIRST_TALLY_S = 0.1;

/* A recording may be so much slower than its loop. After a soak it gets at most so long beyond the
 * warm-up, as no stack may ever explain the growth. */
static const double SLOWDOWN = 3, LONGEST_S = 600;

static const struct resource *leak_of(const struct loop *loop, enum resource_id id)
{
    const struct resource *resource = loop_resource(loop, id);
    return resource && resource->growth.verdict == GROWTH_LEAK ? resource : NULL;
}

/* Where the heap leaks, the resident pages follow it, and say nothing of mappings. */
static const struct resource *leak_of_pages(const struct loop *loop)
{
    const struct resource *mapped = leak_of(loop, RESOURCE_MAPPED);
    return mapped || leak_of(loop, RESOURCE_HEAP) ? mapped : leak_of(loop, RESOURCE_TRIMMED);
}

/* The cycle from which the samples follow the line of their second half. What grows before that may
 * be a cache, and a late leak has not begun. Far from that half, the line is less certain. */
static double find_onset(const struct resource *resource)
{
    const double slope_error = 0.1;
    if (!resource || resource->samples.count < 4)
        return 0;
    const double *samples = resource->samples.items;
    size_t last = resource->samples.count - 1;
    size_t middle = last / 2;
    double slope = (samples[last] - samples[middle]) / (double)(last - middle);
    double scatter = 2 * fabs(slope);
    for (size_t i = middle; i < last; i++)
        scatter = fmax(scatter, fabs(samples[middle] + slope * (double)(i - middle) - samples[i]));
    for (size_t i = middle; i-- > 0;) {
        double rise = slope * (double)(middle - i);
        if (fabs(samples[middle] - rise - samples[i]) > 2 * scatter + slope_error * rise)
            return fmax(resource->first_cycle + (double)i * resource->cycles_per_sample,
                        resource->growth.warmup_cycles);
    }
    return fmax(resource->growth.warmup_cycles, 0);
}

bool recording_is_useful(const struct leak *leak, const struct loop *loop)
{
    bool has_finding = loop->id == leak->loop || loop->kind == LOOP_KIND_DRIVER;
    return has_finding && loop->verdict == GROWTH_LEAK && !leak_recording(leak, loop->id) &&
           (leak_of(loop, RESOURCE_HEAP) || leak_of_pages(loop) ||
            leak_of(loop, RESOURCE_MAPPINGS));
}

/* The loop's own length was enough to show the leak, however rare or late that is. */
static struct recording_job plan_for(const struct loop *loop)
{
    const struct resource *heap = leak_of(loop, RESOURCE_HEAP);
    const struct resource *pages = leak_of_pages(loop);
    double warmup = fmin(fmax(find_onset(heap), find_onset(pages)), 0.75 * (double)loop->cycles);
    double first =
        fmin(fmax(FIRST_TALLY_S / loop->cycle_s, FEWEST_FIRST_CYCLES), USUAL_FIRST_CYCLES);
    return (struct recording_job){.warmup_cycles = (size_t)warmup,
                                  .least_cycles = (size_t)first,
                                  .most_cycles =
                                      MAX_OF(loop->cycles, (size_t)warmup + FEWEST_CYCLES),
                                  .longest_s = SLOWDOWN * warmup * loop->cycle_s + LONGEST_S,
                                  .heap_growth = heap ? heap->growth.per_cycle : 0,
                                  .mapped_growth = pages ? pages->growth.per_cycle : 0};
}

static void keep(struct leak *leak, enum loop_id id, struct job_result *done, struct error *error)
{
    struct recording *recording = LIST_ADD(&leak->recordings, error);
    if (!recording)
        return;
    *recording = done->reply.recording;
    record_init(&recording_record, &done->reply.recording);
    recording->loop = id;
    recording->status = done->status;
    LIST_EACH (stack, &done->reply.stacks) {
        struct stack *added = LIST_ADD(&leak->stacks, error);
        stack->loop = id;
        if (added)
            *added = *stack;
    }
}

bool recording_run(struct suite *suite, struct job job, struct leak *leak, const struct loop *loop,
                   struct error *error)
{
    job.recording = plan_for(loop);
    if (!SYSTEM_RECORDS_STACKS) {
        struct recording *none = record_add(&recording_record, &leak->recordings, error);
        if (!none)
            return false;
        none->loop = loop->id;
        none->status = status_skipped(SYSTEM_NAME " cannot preload the library that records them");
        return true;
    }
    struct environment environment = {0};
    struct child_setup setup = site_setup(&suite->site);
    environment_copy(&environment, setup.environment, error);
    setup.environment = &environment;
    if (ledger_preload(&environment, !loop_runs_only_a_driver(job.loop.id, &job.spec), error)) {
        struct job_result done;
        if (site_run_job_with(&suite->site, &job, &setup, &done, error))
            keep(leak, loop->id, &done, error);
        job_result_free(&done);
    }
    environment_free(&environment);
    leak_blame(leak);
    return error->kind == ERROR_NONE && suite_checkpoint(suite, error);
}
