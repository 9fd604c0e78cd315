#include "reports/analysis/leaks.h"

#include "base/text.h"

#include <math.h>

/* Pages are a leak only if they grow both as the user sees them and after trimming. What trimming
 * frees was free all along, and growth that only trimming shows is blocks spreading over pages. */
static void reconcile_pages(struct loop *loop)
{
    struct resource *views[] = {loop_resource(loop, "resident"), loop_resource(loop, "trimmed")};
    if (!views[0] || !views[1])
        return;
    for (size_t i = 0; i < COUNT_OF(views); i++) {
        struct growth *own = &views[i]->growth;
        const struct growth *other = &views[1 - i]->growth;
        bool contradicted =
            other->verdict <= GROWTH_PLATEAU && (own->verdict == GROWTH_INCONCLUSIVE && i == 0
                                                     ? !isnan(own->detection_floor)
                                                     : other->detection_floor < own->per_cycle);
        if (own->verdict >= GROWTH_INCONCLUSIVE && contradicted)
            own->verdict = GROWTH_RETAINED;
    }
    if (views[0]->growth.verdict == GROWTH_LEAK && views[1]->growth.verdict != GROWTH_LEAK)
        views[0]->growth.verdict = GROWTH_INCONCLUSIVE;
}

/* Resources come with the most exact first, and of equals the first counts. But a buffer that is
 * lost on a device also leaves a little on the heap, which must not stand for it. */
static bool is_worse(const struct resource *resource, const struct resource *worst)
{
    if (resource->growth.verdict != worst->growth.verdict)
        return resource->growth.verdict > worst->growth.verdict;
    return resource->growth.verdict == GROWTH_LEAK && text_equal(resource->name, "device") &&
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
    loop->resource = worst ? worst->name : NULL;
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
        const struct resource *longer = loop_resource(main, resource->name);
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
    bool is_set_up = loop->kind == LOOP_DRIVER ||
                     (text_equal(loop->name, "open") && !case_is_on_cpu(&leak->spec));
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
    static const enum loop_kind kinds[] = {LOOP_ENGINE, LOOP_DRIVER, LOOP_STAGE, LOOP_ON_CPU};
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
    const struct resource *first = loop->private_allocator ? loop_resource(loop, "trimmed") : NULL;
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
        if (loop != leak->loops.items && loop->kind == LOOP_ENGINE && loop->resources.count)
            excuse_warm_up(leak->loops.items, loop);
    const struct loop *loop = deciding_loop(leak);
    if (!loop)
        return;
    leak->verdict = loop->verdict;
    leak->loop = loop->name;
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
