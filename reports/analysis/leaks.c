#include "reports/analysis/leaks.h"

#include "reports/analysis/caches.h"

#include <math.h>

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

static bool trains(const struct loop *loop)
{
    return loop->kind != LOOP_KIND_DRIVER && loop->id != LOOP_OPEN;
}

/* Whether a cache that the first loop fills may also be filled by the second. */
static bool shares_steps(const struct loop *filler, const struct loop *loop)
{
    const struct loop_type *type = &loop_types[loop->id];
    if (loop->kind != LOOP_KIND_DRIVER)
        return trains(filler) && trains(loop) && loop->kind != LOOP_KIND_ON_CPU;
    const struct resource *made = loop_resource(filler, type->makes);
    return (made && made->made_per_cycle > 0) ||
           (type->launches && (trains(filler) || loop_types[filler->id].launches));
}

static void excuse_resource(const struct loop *filler, const struct loop *loop,
                            struct resource *resource)
{
    const struct resource *other = loop_resource(filler, resource->id);
    struct growth *growth = &resource->growth;
    if (!other || growth->verdict < GROWTH_INCONCLUSIVE)
        return;
    if (caches_could_hold(&other->growth, resource, loop->cycles)) {
        growth->verdict = GROWTH_PLATEAU;
        growth->detection_floor = fmax(growth->detection_floor, growth->per_cycle_high);
    } else if (other->growth.verdict == GROWTH_INCONCLUSIVE && trains(loop) &&
               loop->cycles < filler->cycles && growth->rise <= 1.5 * other->growth.rise) {
        growth->verdict = GROWTH_INCONCLUSIVE; /* the longer loop could not tell either */
    }
}

/* A short loop cannot tell a leak from a cache, but another loop may have seen that cache fill. */
static void excuse_caches(const struct leak *leak, struct loop *loop)
{
    if (loop->verdict < GROWTH_INCONCLUSIVE || loop->status.outcome != OUTCOME_OK)
        return;
    LIST_EACH (filler, &leak->loops)
        if (filler != loop && shares_steps(filler, loop))
            LIST_EACH (resource, &loop->resources)
                excuse_resource(filler, loop, resource);
    loop_conclude(loop);
}

static bool is_small_set_up_leak(const struct leak *leak, const struct loop *loop)
{
    const double small_bytes = 4096;
    bool is_set_up =
        loop->kind == LOOP_KIND_DRIVER || (loop->id == LOOP_OPEN && !case_is_on_cpu(&leak->spec));
    if (!is_set_up || loop->verdict != GROWTH_LEAK)
        return false;
    LIST_EACH (resource, &loop->resources)
        if (resource->growth.verdict == GROWTH_LEAK &&
            !(resource_is_bytes(resource) && resource->growth.per_cycle < small_bytes))
            return false;
    return true;
}

bool loop_leak_is_minor(const struct leak *leak, const struct loop *loop)
{
    return loop != leak->loops.items && is_small_set_up_leak(leak, loop);
}

/* The main loop, unless another way of using the engine or the driver leaks. */
static const struct loop *deciding_loop(const struct leak *leak)
{
    static const enum loop_kind kinds[] = {LOOP_KIND_ENGINE, LOOP_KIND_DRIVER, LOOP_KIND_STAGE,
                                           LOOP_KIND_ON_CPU};
    for (size_t i = 0; i < COUNT_OF(kinds); i++)
        LIST_EACH (loop, &leak->loops)
            if (loop->kind == kinds[i] && loop->verdict == GROWTH_LEAK &&
                loop->id != LOOP_LIVE_THREADS && !is_small_set_up_leak(leak, loop))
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

/* The view of the pages that had the last word. */
static const struct resource *telling_pages(const struct loop *loop)
{
    const struct resource *trimmed = loop_resource(loop, RESOURCE_TRIMMED);
    return trimmed && !isnan(trimmed->growth.detection_floor)
               ? trimmed
               : loop_resource(loop, RESOURCE_RESIDENT);
}

bool loop_has_children(const struct loop *loop)
{
    const struct resource *children = loop_resource(loop, RESOURCE_CHILDREN);
    return children && children->samples.count &&
           children->samples.items[children->samples.count - 1] > 0;
}

static void state_limits(const struct loop *loop, struct leak *leak)
{
    const struct resource *pages = telling_pages(loop);
    const struct resource *deciding = loop_resource(loop, loop->resource);
    leak->outside_floor_bytes = pages ? pages->growth.detection_floor : (double)NAN;
    const struct resource *children = loop_resource(loop, RESOURCE_CHILD_MEMORY);
    if (loop_has_children(loop) && children)
        leak->outside_floor_bytes =
            fmax(leak->outside_floor_bytes, children->growth.detection_floor);
    leak->horizon_cycles = leak->cache_ruled_out = NAN;
    if (loop->verdict == GROWTH_LEAK && deciding) {
        struct growth growth = resource_net_growth(deciding);
        leak->horizon_cycles = growth.horizon_cycles;
        leak->cache_ruled_out = fmin(growth.per_cycle * growth.horizon_cycles, 0.75 * growth.rise);
    }
    LIST_EACH (resource, &loop->resources)
        if (loop->verdict < GROWTH_INCONCLUSIVE &&
            (resource == pages || resource->id == RESOURCE_HEAP))
            leak->horizon_cycles = fmin(leak->horizon_cycles, resource->growth.horizon_cycles);
}

double leak_cycles_to_show(const struct leak *leak)
{
    const struct resource *resource = loop_resource(leak_loop(leak, leak->loop), leak->resource);
    return resource ? fmax(3 * resource->growth.pause_cycles, 0) : 0;
}

void leak_conclude(struct leak *leak)
{
    for (size_t i = 1; i < leak->loops.count; i++)
        excuse_caches(leak, &leak->loops.items[i]);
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
    state_limits(loop, leak);
    find_first_limit(loop, leak);
    leak_blame(leak);
}
