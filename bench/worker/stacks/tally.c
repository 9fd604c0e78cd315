#include "bench/worker/stacks/tally.h"

#include <math.h>
#include <stdlib.h>

static uint64_t hash_of(const struct ledger_block *block)
{
    return block->stack ? block->stack->hash : 0;
}

static int by_site(const void *left, const void *right)
{
    const struct ledger_block *a = left;
    const struct ledger_block *b = right;
    if (hash_of(a) != hash_of(b))
        return hash_of(a) < hash_of(b) ? -1 : 1;
    if (a->place != b->place)
        return a->place < b->place ? -1 : 1;
    return a->is_mapping - b->is_mapping;
}

bool tally_take(tally *sites, const struct ledger_recorder *recorder, struct error *error)
{
    enum { MADE_MEANWHILE = 1024 }; /* by other threads */
    size_t room = recorder->copy_blocks(&(struct ledger_block){0}, 0) + MADE_MEANWHILE;
    struct ledger_block *blocks = allocate(room, sizeof *blocks, error);
    if (!blocks)
        return false;
    size_t live = recorder->copy_blocks(blocks, room);
    size_t count = MIN_OF(live, room);
    qsort(blocks, count, sizeof *blocks, by_site);
    free(sites->items);
    *sites = (tally){0};
    struct site *site = NULL;
    for (const struct ledger_block *block = blocks; block < blocks + count; block++) {
        if (!site || by_site(&site->block, block) != 0)
            site = LIST_ADD(sites, error);
        if (!site)
            break;
        site->block = *block;
        site->bytes += (double)block->bytes;
        site->blocks++;
    }
    free(blocks);
    return error->kind == ERROR_NONE;
}

/* A site starts with its block, so one comparison serves both. */
struct site tally_find(const tally *sites, const struct site *other)
{
    const struct site *found =
        sites->count ? bsearch(other, sites->items, sites->count, sizeof *other, by_site) : NULL;
    return found ? *found : (struct site){.block = other->block};
}

/* glibc adds 8 bytes to a block, rounds that up to a multiple of 16, and takes at least 32. */
double site_gross_bytes(const struct site *site)
{
    if (site->block.is_mapping || site->blocks <= 0)
        return site->bytes;
    return site->blocks * fmax(16 * ceil((site->bytes / site->blocks + 8) / 16), 32);
}
