#include "kernels/gbt/rare_values.h"

#include "base/list.h"
#include "base/os/pages.h"

#include <stdlib.h>

enum { SLOT_BITS = 10, SLOTS = 1 << SLOT_BITS, LINE_KEYS = 16, TASK_ROWS = 2048 };

/* A hash table of a list's keys. An empty slot holds 0, which is also the key of a missing value,
 * so that always counts as known. */
struct known {
    unsigned slots[SLOTS];
    unsigned padding[LINE_KEYS]; /* keeps the columns' zeros out of each other's cache sets */
};

/* The keys with the lowest hashes so far, in the order of those. */
struct found {
    size_t count;
    unsigned keys[GBT_BIN_SLOTS];
};

struct search {
    const struct table *table;
    const struct gbt_values *lists;
    size_t list_count;
    struct known *known; /* [list] */
    struct found *found; /* [thread][list] */
};

/* The slot that holds the key, or else the empty one where it belongs. */
static size_t find_slot(const struct known *known, unsigned key)
{
    size_t slot = key * 0x9E3779B1U >> (32 - SLOT_BITS);
    while (known->slots[slot] != key && known->slots[slot] != 0)
        slot = (slot + 1) % SLOTS;
    return slot;
}

static void add_found(struct found *found, unsigned key)
{
    size_t place = 0;
    for (size_t step = GBT_BIN_SLOTS / 2; step > 0; step /= 2)
        if (place + step <= found->count && gbt_mix(found->keys[place + step - 1]) < gbt_mix(key))
            place += step;
    if (place < found->count && found->keys[place] == key)
        return;
    memmove(found->keys + place + 1, found->keys + place, (found->count - place) * sizeof key);
    found->keys[place] = key;
    found->count = MIN_OF(found->count + 1, GBT_BIN_SLOTS - 1);
}

static void search_rows(void *context, size_t task, unsigned thread)
{
    const struct search job = *(const struct search *)context;
    struct table part = table_rows(job.table, task * TASK_ROWS, TASK_ROWS);
    for (size_t row = 0; row < part.rows; row++)
        for (size_t i = 0; i < job.list_count; i++) {
            float value = part.values[row * part.columns + job.lists[i].column];
            unsigned key = gbt_order_key(value);
            if (job.known[i].slots[find_slot(&job.known[i], key)] != key)
                add_found(&job.found[thread * job.list_count + i], key);
        }
}

static int compare_keys(const void *a, const void *b)
{
    unsigned first = *(const unsigned *)a;
    unsigned second = *(const unsigned *)b;
    return (first > second) - (first < second);
}

static void extend_list(const struct search *job, size_t number, unsigned threads, unsigned most,
                        struct gbt_values *list)
{
    struct found *all = &job->found[number];
    for (size_t thread = 1; thread < threads; thread++) {
        const struct found *own = &job->found[thread * job->list_count + number];
        for (size_t i = 0; i < own->count; i++)
            add_found(all, own->keys[i]);
    }
    for (size_t i = 0; i < all->count && list->count < most; i++)
        list->keys[list->count++] = all->keys[i];
    qsort(list->keys, list->count, sizeof *list->keys, compare_keys);
}

bool gbt_add_rare_values(const struct table *table, struct gbt_values *lists, size_t list_count,
                         unsigned most, struct pool *pool, struct error *error)
{
    struct search job = {
        .table = table,
        .lists = lists,
        .list_count = list_count,
        .known = pages_allocate(list_count, sizeof *job.known, error),
        .found = pages_allocate(list_count * pool_threads(pool), sizeof *job.found, error),
    };
    bool ok = job.known && job.found;
    for (size_t i = 0; ok && i < list_count; i++)
        for (const unsigned *key = lists[i].keys; key < lists[i].keys + lists[i].count; key++)
            job.known[i].slots[find_slot(&job.known[i], *key)] = *key;
    if (ok)
        pool_run(pool, CEIL_DIV(table->rows, TASK_ROWS), search_rows, &job);
    for (size_t i = 0; ok && i < list_count; i++)
        extend_list(&job, i, pool_threads(pool), most, &lists[i]);
    pages_free(job.known);
    pages_free(job.found);
    return ok;
}
