#include "bench/supervisor/leak/recording.h"

#include "bench/supervisor/leak/ledger_setup.h"
#include "reports/analysis/leaks.h"
#include "reports/result/schema.h"

#include <math.h>

/* The first tally comes after so many cycles, or fewer if they are slow. */
enum { FEWEST_FIRST_CYCLES = 2, USUAL_FIRST_CYCLES = 16, FEWEST_CYCLES = 4 * FEWEST_FIRST_CYCLES };
static const double FIRST_TALLY_S = 0.1;

/* A recording may be so much slower than its loop. After a soak it gets at most so long beyond the
 * warm-up, as no stack may ever explain the growth. */
static const double SLOWDOWN = 3, LONGEST_S = 600;

static const struct growth *leak_of(const struct loop *loop, enum resource_id id)
{
    const struct resource *resource = loop_resource(loop, id);
    return resource && resource->growth.verdict == GROWTH_LEAK ? &resource->growth : NULL;
}

/* Where the heap leaks, the resident pages follow it, and say nothing of mappings. */
static const struct growth *leak_of_pages(const struct loop *loop)
{
    const struct growth *mapped = leak_of(loop, RESOURCE_MAPPED);
    return mapped || leak_of(loop, RESOURCE_HEAP) ? mapped : leak_of(loop, RESOURCE_TRIMMED);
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
    const struct growth none = {0};
    const struct growth *heap = leak_of(loop, RESOURCE_HEAP);
    const struct growth *pages = leak_of_pages(loop);
    heap = heap ? heap : &none;
    pages = pages ? pages : &none;
    double cycles = (double)loop->cycles;
    double warmup = fmin(fmax(fmax(heap->warmup_cycles, pages->warmup_cycles), 0), 0.75 * cycles);
    double first =
        fmin(fmax(FIRST_TALLY_S / loop->cycle_s, FEWEST_FIRST_CYCLES), USUAL_FIRST_CYCLES);
    return (struct recording_job){.warmup_cycles = (size_t)warmup,
                                  .least_cycles = (size_t)first,
                                  .most_cycles =
                                      MAX_OF(loop->cycles, (size_t)warmup + FEWEST_CYCLES),
                                  .longest_s = SLOWDOWN * warmup * loop->cycle_s + LONGEST_S,
                                  .heap_growth = heap->per_cycle,
                                  .mapped_growth = pages->per_cycle};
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
    struct environment environment = {0};
    struct child_setup setup = suite_setup(suite);
    environment_copy(&environment, setup.environment, error);
    setup.environment = &environment;
    if (ledger_preload(&environment, !loop_runs_only_a_driver(job.loop.id, &job.spec), error)) {
        struct job_result done;
        if (suite_run_job_with(suite, &job, &setup, &done, error))
            keep(leak, loop->id, &done, error);
        job_result_free(&done);
    }
    environment_free(&environment);
    leak_blame(leak);
    return error->kind == ERROR_NONE && suite_checkpoint(suite, error);
}
