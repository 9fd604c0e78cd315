/* The recorded heap blocks, by address. They are spread over several hash tables with linear
 * probing, so that threads seldom wait for each other. */
#include "probes/ledger/recorder.h"

#include <sched.h>

enum { TABLE_BITS = 6, TABLES = 1 << TABLE_BITS, FIRST_ROOM = 128, CACHE_LINE = 64 };

static struct table {
    _Alignas(CACHE_LINE) atomic_bool is_locked;
    size_t count, room;         /* the room is a power of two */
    struct ledger_block *slots; /* an empty one has the address 0 */
} tables[TABLES];

/* It is held for nanoseconds, and costs half as much as a mutex. */
static struct table *lock(struct table *table)
{
    while (atomic_exchange_explicit(&table->is_locked, true, memory_order_acquire))
        sched_yield();
    return table;
}

static void unlock(struct table *table)
{
    atomic_store_explicit(&table->is_locked, false, memory_order_release);
}

static struct table *table_of(uintptr_t address)
{
    return &tables[spread_bits(address) >> (64 - TABLE_BITS)];
}

static size_t home_of(const struct table *table, uintptr_t address)
{
    return (spread_bits(address) >> 32) & (table->room - 1);
}

/* The slot that has the address, or else the empty one where it belongs. */
static size_t find(const struct table *table, uintptr_t address)
{
    size_t at = home_of(table, address);
    while (table->slots[at].address && table->slots[at].address != address)
        at = (at + 1) & (table->room - 1);
    return at;
}

static bool grow(struct table *table)
{
    struct ledger_block *old = table->slots;
    size_t old_room = table->room;
    size_t room = old ? 2 * old_room : FIRST_ROOM;
    struct ledger_block *slots = own_pages_map(room * sizeof *slots);
    if (!slots)
        return false;
    table->slots = slots;
    table->room = room;
    if (!old)
        return true;
    for (size_t i = 0; i < old_room; i++)
        if (old[i].address)
            slots[find(table, old[i].address)] = old[i];
    own_pages_unmap(old, old_room * sizeof *old);
    return true;
}

void live_blocks_add(const struct ledger_block *block)
{
    struct table *table = lock(table_of(block->address));
    if (2 * table->count < table->room || grow(table)) {
        struct ledger_block *slot = &table->slots[find(table, block->address)];
        table->count += slot->address == 0;
        *slot = *block;
    }
    unlock(table);
}

/* Later blocks move back into the gap, unless that would put them before their home. */
static void close_gap(struct table *table, size_t gap)
{
    size_t mask = table->room - 1;
    for (size_t at = (gap + 1) & mask; table->slots[at].address; at = (at + 1) & mask) {
        size_t from_home = (at - home_of(table, table->slots[at].address)) & mask;
        if (from_home >= ((at - gap) & mask)) {
            table->slots[gap] = table->slots[at];
            gap = at;
        }
    }
    table->slots[gap].address = 0;
    table->count--;
}

void live_blocks_remove(uintptr_t address)
{
    struct table *table = lock(table_of(address));
    if (table->count) {
        size_t at = find(table, address);
        if (table->slots[at].address)
            close_gap(table, at);
    }
    unlock(table);
}

size_t live_blocks_copy(struct ledger_block *blocks, size_t room)
{
    size_t count = 0;
    for (struct table *table = tables; table < tables + TABLES; table++) {
        lock(table);
        for (size_t i = 0; i < table->room; i++) {
            if (table->slots[i].address && count < room)
                blocks[count] = table->slots[i];
            count += table->slots[i].address != 0;
        }
        unlock(table);
    }
    return count;
}
