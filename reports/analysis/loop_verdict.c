#include "reports/analysis/loop_verdict.h"

#include "reports/analysis/growth.h"

#include <math.h>
#include <stdlib.h>

/* Cycles so slow would take minutes to reach the usual number. */
static const double SLOW_CYCLE_S = 0.5;
enum { LEAST_SLOW_CYCLES = 12 };

/* No warm-up has been seen to grow steadily by so much. */
static const double MOST_PAGED_WARM_UP_BYTES = 0x1p28;

bool loop_is_out_of_room(const struct loop *loop)
{
    LIST_EACH (resource, &loop->resources) {
        const number_list *samples = &resource->samples;
        if (samples->count &&
            samples->items[samples->count - 1] - samples->items[0] > resource->room / 2)
            return true;
    }
    return false;
}

static bool may_be_warm_up(const struct loop *loop, const struct resource *resource)
{
    return resource_types[resource->id].is_paged && loop->cycles < LEAST_PAGED_CYCLES &&
           resource->growth.rise < MOST_PAGED_WARM_UP_BYTES;
}

void loop_doubt_children(struct loop *loop)
{
    struct resource *memory = loop_resource(loop, RESOURCE_CHILD_MEMORY);
    if (loop->resource == RESOURCE_CHILD_MEMORY && may_be_warm_up(loop, memory) &&
        !loop_is_out_of_room(loop)) {
        memory->growth.verdict = GROWTH_INCONCLUSIVE;
        loop_conclude(loop);
    }
}

bool loop_leak_is_clear(const struct loop *loop)
{
    const double least_bytes = 8192;
    const struct resource *resource = loop_resource(loop, loop->resource);
    return loop->verdict == GROWTH_LEAK && resource && resource->growth.is_steady &&
           resource->growth.per_cycle >= least_bytes && !may_be_warm_up(loop, resource);
}

static bool is_too_early(const struct loop *loop, const struct resource *resource)
{
    const struct growth *growth = &resource->growth;
    if (loop->cycles < (loop->cycle_s > SLOW_CYCLE_S ? LEAST_SLOW_CYCLES : LEAST_CYCLES))
        return true;
    if (resource->id == RESOURCE_CHILD_MEMORY && growth->is_steady)
        return false; /* but its recording must then bear it out */
    return growth->verdict == GROWTH_LEAK && may_be_warm_up(loop, resource);
}

static void judge_resource(const struct loop *loop, struct resource *resource)
{
    const struct resource_type *type = &resource_types[resource->id];
    resource->growth =
        growth_judge((struct series){.samples = resource->samples.items,
                                     .count = resource->unknown ? 0 : resource->samples.count,
                                     .cycles_per_sample = resource->cycles_per_sample,
                                     .resolution = type->resolution,
                                     .is_noisy = type->is_noisy});
    if (is_too_early(loop, resource) && !loop_is_out_of_room(loop))
        resource->growth.verdict = GROWTH_INCONCLUSIVE;
}

/* Blocks only refine the heap's figure: a library that binds its own `free` would skew them. */
void loop_judge(struct loop *loop)
{
    LIST_EACH (resource, &loop->resources)
        judge_resource(loop, resource);
    struct resource *heap = loop_resource(loop, RESOURCE_HEAP);
    const struct resource *blocks = loop_resource(loop, RESOURCE_BLOCKS);
    if (heap && blocks)
        heap->blocks_per_cycle = blocks->growth.per_cycle;
    loop_conclude(loop);
}

static bool is_judged(const struct resource *resource)
{
    return resource && !isnan(resource->growth.detection_floor);
}

static void call_it_a_plateau(struct growth *growth)
{
    growth->verdict = GROWTH_PLATEAU;
    growth->detection_floor = fmax(growth->detection_floor, 2 * growth->per_cycle);
    growth->horizon_cycles =
        growth->horizon_cycles * 2 / 3; /* half of the cycles, not three quarters */
    growth->is_rising = true;
}

/* `resident` is sampled first, and `trimmed` for the rest of the loop, so that one has the last
 * word. Pages that grow by less than the heap has free may be its blocks spreading over them. */
static void reconcile_pages(struct loop *loop)
{
    struct resource *resident = loop_resource(loop, RESOURCE_RESIDENT);
    struct resource *trimmed = loop_resource(loop, RESOURCE_TRIMMED);
    if (is_judged(trimmed) && trimmed->growth.verdict >= GROWTH_INCONCLUSIVE &&
        trimmed->growth.rise < loop->heap_free_bytes)
        call_it_a_plateau(&trimmed->growth);
    if (!is_judged(resident) || resident->growth.verdict < GROWTH_INCONCLUSIVE)
        return;
    struct growth *growth = &resident->growth;
    if (!is_judged(trimmed)) {
        if (growth->rise < loop->heap_free_bytes)
            growth->verdict = GROWTH_INCONCLUSIVE;
    } else if (trimmed->growth.verdict < GROWTH_INCONCLUSIVE) {
        bool came_back = growth->rise > 0 && loop->trim_freed_bytes >= growth->rise / 2;
        growth->verdict = came_back ? GROWTH_RETAINED : GROWTH_PLATEAU;
    } else if (trimmed->growth.verdict == GROWTH_INCONCLUSIVE) {
        growth->verdict = GROWTH_INCONCLUSIVE;
    }
}

/* One view of the pages may have too few samples, as when the loop was stopped. */
static bool has_a_say(const struct loop *loop, const struct resource *resource)
{
    if (resource->unknown || resource->id == RESOURCE_BLOCKS)
        return false;
    if (resource->id == RESOURCE_RESIDENT && !is_judged(resource))
        return !is_judged(loop_resource(loop, RESOURCE_TRIMMED));
    if (resource->id == RESOURCE_TRIMMED && !is_judged(resource))
        return !is_judged(loop_resource(loop, RESOURCE_RESIDENT));
    return true;
}

/* Resources come with the most exact first, and of equals the first counts. But memory that is lost
 * on a device, in a private allocator or in a child also leaves a little on the heap, which must
 * not stand for it. And `trimmed` has seen more cycles than `resident`. */
static bool is_worse(const struct resource *resource, const struct resource *worst)
{
    if (resource->growth.verdict != worst->growth.verdict)
        return resource->growth.verdict > worst->growth.verdict;
    if (resource->growth.verdict != GROWTH_LEAK)
        return false;
    double times = resource->growth.per_cycle / worst->growth.per_cycle;
    if (resource->id == RESOURCE_TRIMMED)
        return worst->id == RESOURCE_RESIDENT || (worst->id == RESOURCE_HEAP && times > 2);
    if (resource->id == RESOURCE_CHILD_MEMORY)
        return resource_is_bytes(worst) && times > 1;
    return resource->id == RESOURCE_CHILDREN || (resource->id == RESOURCE_DEVICE && times > 1);
}

void loop_conclude(struct loop *loop)
{
    reconcile_pages(loop);
    const struct resource *worst = NULL;
    LIST_EACH (resource, &loop->resources)
        if (has_a_say(loop, resource) && (!worst || is_worse(resource, worst)))
            worst = resource;
    loop->verdict = worst ? worst->growth.verdict : GROWTH_INCONCLUSIVE;
    loop->resource = worst ? worst->id : RESOURCE_NONE;
}

/* A series that never moves is kept as its two ends. */
static void shorten_if_flat(struct resource *resource)
{
    number_list *samples = &resource->samples;
    LIST_EACH (sample, samples)
        if (*sample != samples->items[0])
            return;
    if (samples->count > 2) {
        resource->cycles_per_sample *= (double)(samples->count - 1);
        samples->count = 2;
    }
}

void loop_tidy(struct loop *loop)
{
    size_t kept = 0;
    LIST_EACH (resource, &loop->resources) {
        if (resource->id == RESOURCE_BLOCKS) {
            free(resource->samples.items);
            continue;
        }
        shorten_if_flat(resource);
        if (resource->growth.verdict != GROWTH_LEAK) {
            resource->room = NAN;
            resource->limit = NULL;
        }
        loop->resources.items[kept++] = *resource;
    }
    loop->resources.count = kept;
}
