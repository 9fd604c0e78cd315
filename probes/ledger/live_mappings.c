/* The recorded mappings, in no order. They are few, and each change costs a system call anyway. */
#include "probes/ledger/recorder.h"

#include <pthread.h>

enum { MOST_MAPPINGS = 1 << 18 };

static pthread_mutex_t lock = PTHREAD_MUTEX_INITIALIZER;
static struct ledger_block *live;
static size_t live_count;

bool live_mappings_open(void)
{
    live = own_pages_map(MOST_MAPPINGS * sizeof *live);
    return live != NULL;
}

static void add_part(struct ledger_block mapping, uintptr_t start, uintptr_t end)
{
    mapping.address = start;
    mapping.bytes = end - start;
    if (start < end && live_count < MOST_MAPPINGS)
        live[live_count++] = mapping;
}

void live_mappings_add(const struct ledger_block *mapping)
{
    pthread_mutex_lock(&lock);
    add_part(*mapping, mapping->address, mapping->address + mapping->bytes);
    pthread_mutex_unlock(&lock);
}

void live_mappings_remove(uintptr_t start, uintptr_t end)
{
    pthread_mutex_lock(&lock);
    for (size_t i = live_count; i-- > 0;) {
        struct ledger_block mapping = live[i];
        uintptr_t mapping_end = mapping.address + mapping.bytes;
        if (mapping_end <= start || mapping.address >= end)
            continue;
        live[i] = live[--live_count];
        add_part(mapping, mapping.address, start);
        add_part(mapping, end, mapping_end);
    }
    pthread_mutex_unlock(&lock);
}

size_t live_mappings_copy(struct ledger_block *mappings, size_t room)
{
    pthread_mutex_lock(&lock);
    size_t count = live_count;
    for (size_t i = 0; i < count && i < room; i++)
        mappings[i] = live[i];
    pthread_mutex_unlock(&lock);
    return count;
}
