#include "reports/analysis/caches.h"

#include "reports/analysis/loop_verdict.h"
#include "reports/analysis/origins.h"

#include <math.h>

/* A recording is short, so this share of the growth may be its warm-up, and not a leak. */
static const double NEGLIGIBLE_SHARE = 0.05;

/* It must have kept one rate from the start: a loop that has filled the cache, and still grows, has
 * a leak as well. */
bool caches_could_hold(const struct growth *full, const struct resource *resource, size_t cycles)
{
    const struct growth *growth = &resource->growth;
    bool has_one_rate = 2 * growth->per_cycle * (double)cycles >= growth->rise;
    return full->verdict <= GROWTH_PLATEAU && full->warmup_cycles > 2 && has_one_rate &&
           growth->rise <= 1.5 * full->rise;
}

/* A loop that was only excused has not seen anything stop. */
const struct loop *caches_find_filler(const struct leak *leak, const struct loop *loop)
{
    const struct resource *leaking = loop_resource(loop, loop->resource);
    const struct loop *filler = NULL;
    double largest = 0;
    if (!leaking || !resource_is_bytes(leaking) || resource_is_on_device(leaking->id))
        return NULL;
    LIST_EACH (other, &leak->loops) {
        const struct resource *full = loop_resource(other, leaking->id);
        if (full && other->status.outcome == OUTCOME_OK && !(full->growth.per_cycle_low > 0) &&
            caches_could_hold(&full->growth, leaking, loop->cycles) &&
            full->growth.rise > largest) {
            filler = other;
            largest = full->growth.rise;
        }
    }
    return filler;
}

/* Much is allocated while a loop warms up, and only a large part of that can be the cache. */
void caches_mark_shared(struct recording *recording, const struct recording *filling,
                        enum loop_id filler)
{
    LIST_EACH (origin, &recording->origins)
        LIST_EACH (filled, &filling->origins)
            if (origins_are_one_place(origin, filled) && filled->share >= NEGLIGIBLE_SHARE)
                origin->filled_in = filler;
}

/* A limit that lies beyond the machine's memory is none. */
static bool is_cache(const struct origin *origin, const struct resource *resource)
{
    double bytes_to_fill = origin->cycles_to_fill * resource->growth.per_cycle;
    return origin->filled_in || (bytes_to_fill >= 0 && !(bytes_to_fill > resource->room / 2));
}

/* What goes into the cache shows in each view of the memory, and in the number of mappings. */
static bool shows_the_same(const struct resource *resource, double per_cycle)
{
    bool is_view = resource->id == RESOURCE_HEAP || resource_types[resource->id].is_host_pages;
    return is_view && resource->growth.verdict >= GROWTH_INCONCLUSIVE &&
           !(resource->growth.per_cycle > 2 * per_cycle);
}

static void keep_share(struct resource *resource, double share)
{
    struct growth *growth = &resource->growth;
    if (share < NEGLIGIBLE_SHARE) {
        growth->verdict = GROWTH_PLATEAU;
        growth->detection_floor =
            fmax(growth->detection_floor, 2 * NEGLIGIBLE_SHARE * growth->per_cycle);
        growth->horizon_cycles = growth->horizon_cycles * 2 / 3; /* as for any plateau */
    }
    growth->per_cycle *= share;
    growth->per_cycle_low *= share;
    growth->per_cycle_high *= share;
    resource->blocks_per_cycle *= share;
}

/* Growth that the recording has not explained may be a leak, so it is not taken off. A recording
 * finds only about what the loop measured, and so counts as whole from a share of 0.8 on. */
void caches_discount(struct loop *loop, struct recording *recording)
{
    const struct resource *deciding = loop_resource(loop, loop->resource);
    enum resource_id recorded = origins_recorded_resource(loop);
    double cached = 0;
    double all = 0;
    LIST_EACH (origin, &recording->origins)
        if (origin->resource == recorded) {
            origin->is_cache = is_cache(origin, deciding);
            cached += origin->is_cache ? origin->share : 0;
            all += origin->share;
        }
    if (!(cached > 0))
        return;
    double left = 1 - cached / (all >= 0.8 ? all : 1);
    double per_cycle = deciding->growth.per_cycle;
    LIST_EACH (resource, &loop->resources)
        if (shows_the_same(resource, per_cycle))
            keep_share(resource, fmax(left, 0));
    LIST_EACH (origin, &recording->origins)
        if (!origin->is_cache && left >= NEGLIGIBLE_SHARE)
            origin->share /= left;
    loop_conclude(loop);
}
