#include "reports/analysis/leaks.h"

#include <math.h>

/* Whether a view of the pages stayed flat, and could have seen the growth of the other view. */
static bool contradicts(const struct growth *flat, const struct growth *growing)
{
    return flat->verdict <= GROWTH_PLATEAU && flat->detection_floor < growing->per_cycle;
}

/* Pages are a leak only if they grow both as the user sees them and after trimming. What trimming
 * frees was free all along, and growth that only trimming shows is blocks spreading over pages. */
static void reconcile_pages(struct loop *loop)
{
    struct resource *resident_pages = loop_resource(loop, RESOURCE_RESIDENT);
    struct resource *trimmed_pages = loop_resource(loop, RESOURCE_TRIMMED);
    if (!resident_pages || !trimmed_pages)
        return;
    struct growth *resident = &resident_pages->growth;
    struct growth *trimmed = &trimmed_pages->growth;
    bool doubt_is_settled = resident->verdict == GROWTH_INCONCLUSIVE &&
                            trimmed->verdict <= GROWTH_PLATEAU && !isnan(resident->detection_floor);
    if (doubt_is_settled || (resident->verdict == GROWTH_LEAK && contradicts(trimmed, resident)))
        resident->verdict = GROWTH_RETAINED;
    if (trimmed->verdict >= GROWTH_INCONCLUSIVE && contradicts(resident, trimmed))
        trimmed->verdict = GROWTH_RETAINED;
    if (resident->verdict == GROWTH_LEAK && trimmed->verdict != GROWTH_LEAK)
        resident->verdict = GROWTH_INCONCLUSIVE;
}

/* Resources come with the most exact first, and of equals the first counts. But a buffer that is
 * lost on a device also leaves a little on the heap, which must not stand for it. */
static bool is_worse(const struct resource *resource, const struct resource *worst)
{
    if (resource->growth.verdict != worst->growth.verdict)
        return resource->growth.verdict > worst->growth.verdict;
    return resource->growth.verdict == GROWTH_LEAK && resource->id == RESOURCE_DEVICE &&
           resource->growth.per_cycle > worst->growth.per_cycle;
}

void loop_conclude(struct loop *loop)
{
    reconcile_pages(loop);
    const struct resource *worst = NULL;
    LIST_EACH (resource, &loop->resources)
        if (!resource->unknown && (!worst || is_worse(resource, worst)))
            worst = resource;
    loop->verdict = worst ? worst->growth.verdict : GROWTH_INCONCLUSIVE;
    loop->resource = worst ? worst->id : RESOURCE_NONE;
}

/* glibc adds 8 bytes to a block, and rounds that up to a multiple of 16. */
struct growth resource_net_growth(const struct resource *resource)
{
    struct growth growth = resource->growth;
    double blocks = resource->blocks_per_cycle;
    if (growth.verdict == GROWTH_LEAK && blocks > 0 && 32 * blocks <= 1.05 * growth.per_cycle) {
        growth.per_cycle -= 16 * blocks;
        growth.per_cycle_low = fmax(growth.per_cycle_low - 23 * blocks, 0);
        growth.per_cycle_high -= 8 * blocks;
    }
    return growth;
}

/* A short loop cannot tell a leak from a cache that the main loop saw filling for longer. */
static void excuse_warm_up(const struct loop *main, struct loop *loop)
{
    LIST_EACH (resource, &loop->resources) {
        const struct resource *longer = loop_resource(main, resource->id);
        if (!longer || resource->growth.verdict != GROWTH_LEAK ||
            longer->growth.verdict == GROWTH_LEAK || longer->growth.verdict == GROWTH_CLEAN)
            continue;
        double filling = longer->growth.verdict == GROWTH_PLATEAU ? longer->growth.warmup_cycles
                                                                  : (double)main->cycles;
        if ((double)loop->cycles < 2 * filling)
            resource->growth.verdict = GROWTH_INCONCLUSIVE;
    }
    loop_conclude(loop);
}

bool loop_leak_is_minor(const struct leak *leak, const struct loop *loop)
{
    const double small_bytes = 4096;
    bool is_set_up =
        loop->kind == LOOP_KIND_DRIVER || (loop->id == LOOP_OPEN && !case_is_on_cpu(&leak->spec));
    if (!is_set_up || loop == leak->loops.items || loop->verdict != GROWTH_LEAK)
        return false;
    LIST_EACH (resource, &loop->resources)
        if (resource->growth.verdict == GROWTH_LEAK &&
            !(resource_is_bytes(resource) && resource->growth.per_cycle < small_bytes))
            return false;
    return true;
}

/* The main loop, unless another way of using the engine or the driver leaks. */
static const struct loop *deciding_loop(const struct leak *leak)
{
    static const enum loop_kind kinds[] = {LOOP_KIND_ENGINE, LOOP_KIND_DRIVER, LOOP_KIND_STAGE,
                                           LOOP_KIND_ON_CPU};
    for (size_t i = 0; i < COUNT_OF(kinds); i++)
        LIST_EACH (loop, &leak->loops)
            if (loop->kind == kinds[i] && loop->verdict == GROWTH_LEAK &&
                !loop_leak_is_minor(leak, loop))
                return loop;
    return leak->loops.items;
}

/* One that leaks, or else the most exact one that sees all of the engine's memory. */
static const struct resource *telling_bytes(const struct loop *loop)
{
    const struct resource *deciding = loop_resource(loop, loop->resource);
    if (loop->verdict == GROWTH_LEAK && deciding && resource_is_bytes(deciding))
        return deciding;
    const struct resource *first =
        loop->private_allocator ? loop_resource(loop, RESOURCE_TRIMMED) : NULL;
    LIST_EACH (resource, &loop->resources) {
        if (resource->unknown || !resource_is_bytes(resource))
            continue;
        if (resource->growth.verdict == GROWTH_LEAK)
            return resource;
        first = first ? first : resource;
    }
    return first;
}

static void find_first_limit(const struct loop *loop, struct leak *leak)
{
    leak->cycles_to_limit = NAN;
    leak->limit = NULL;
    LIST_EACH (resource, &loop->resources) {
        double cycles = floor(resource->room / resource->growth.per_cycle);
        if (resource->growth.verdict == GROWTH_LEAK && isfinite(cycles) &&
            !(cycles >= leak->cycles_to_limit)) {
            leak->cycles_to_limit = cycles;
            leak->limit = resource->limit;
        }
    }
}

void leak_conclude(struct leak *leak)
{
    LIST_EACH (loop, &leak->loops)
        if (loop != leak->loops.items && loop->kind == LOOP_KIND_ENGINE && loop->resources.count)
            excuse_warm_up(leak->loops.items, loop);
    const struct loop *loop = deciding_loop(leak);
    if (!loop)
        return;
    leak->verdict = loop->verdict;
    leak->loop = loop->id;
    leak->resource = loop->resource;
    leak->cycles = loop->cycles;
    const struct resource *bytes = telling_bytes(loop);
    if (bytes) {
        struct growth growth = resource_net_growth(bytes);
        leak->bytes_per_cycle = growth.per_cycle;
        leak->bytes_per_cycle_low = growth.per_cycle_low;
        leak->bytes_per_cycle_high = growth.per_cycle_high;
        leak->detection_floor_bytes = growth.detection_floor;
    }
    find_first_limit(loop, leak);
    leak_blame(leak);
}
