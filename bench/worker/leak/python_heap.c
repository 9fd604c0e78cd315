#include "bench/worker/leak/python_heap.h"

#include "base/list.h"
#include "base/os/library.h"
#include "base/os/pages.h"
#include "base/os/thread.h"
#include "bench/engines/python.h"

#include <stdatomic.h>
#include <stdlib.h>
#include <string.h>

enum { DOMAINS = 3, BUCKET_BITS = 20, BUCKETS = 1 << BUCKET_BITS };

/* PyMemAllocatorEx */
struct allocator {
    void *context;
    void *(*allocate)(void *context, size_t size);
    void *(*allocate_zeros)(void *context, size_t count, size_t size);
    void *(*resize)(void *context, void *block, size_t size);
    void (*release)(void *context, void *block);
};

/* Only this start of a twin is ever touched. */
struct twin {
    const void *block;
    struct twin *next;
};

static struct bucket {
    atomic_bool is_locked;
    struct twin *first;
} * buckets;

static struct bucket *lock_bucket(const void *block)
{
    struct bucket *bucket = &buckets[(uintptr_t)block * 0x9E3779B97F4A7C15U >> (64 - BUCKET_BITS)];
    while (atomic_exchange(&bucket->is_locked, true))
        thread_yield();
    return bucket;
}

static void keep_twin(struct twin *twin)
{
    struct bucket *bucket = lock_bucket(twin->block);
    twin->next = bucket->first;
    bucket->first = twin;
    bucket->is_locked = false;
}

/* NULL for a block from before the mirror. */
static struct twin *take_twin(const void *block)
{
    struct bucket *bucket = lock_bucket(block);
    struct twin **link = &bucket->first;
    while (*link && (*link)->block != block)
        link = &(*link)->next;
    struct twin *twin = *link;
    if (twin)
        *link = twin->next;
    bucket->is_locked = false;
    return twin;
}

static void *with_twin(void *block, size_t size)
{
    struct twin *twin = block ? malloc(MAX_OF(size, sizeof *twin)) : NULL;
    if (twin) {
        twin->block = block;
        keep_twin(twin);
    }
    return block;
}

static void *mirror_allocate(void *context, size_t size)
{
    const struct allocator *own = context;
    return with_twin(own->allocate(own->context, size), size);
}

static void *mirror_allocate_zeros(void *context, size_t count, size_t size)
{
    const struct allocator *own = context;
    return with_twin(own->allocate_zeros(own->context, count, size), count * size);
}

/* The twin is taken first, since another thread may be given the old address at once. */
static void *mirror_resize(void *context, void *block, size_t size)
{
    const struct allocator *own = context;
    struct twin *twin = take_twin(block);
    void *resized = own->resize(own->context, block, size);
    if (resized)
        free(twin);
    else if (twin)
        keep_twin(twin);
    return with_twin(resized, size);
}

static void mirror_release(void *context, void *block)
{
    const struct allocator *own = context;
    free(take_twin(block));
    own->release(own->context, block);
}

static bool mirror_domain(int domain, struct error *error)
{
    static struct allocator own[DOMAINS];
    void (*get)(int domain, struct allocator *allocator) = NULL;
    void (*set)(int domain, struct allocator *allocator) = NULL;
    *(void **)&get = library_find_symbol("PyMem_GetAllocator");
    *(void **)&set = library_find_symbol("PyMem_SetAllocator");
    if (!get || !set)
        return FAIL(error, ERROR_UNAVAILABLE, "this Python does not let its objects be counted");
    get(domain, &own[domain]);
    set(domain, &(struct allocator){.context = &own[domain],
                                    .allocate = mirror_allocate,
                                    .allocate_zeros = mirror_allocate_zeros,
                                    .resize = mirror_resize,
                                    .release = mirror_release});
    return true;
}

/* Their pages are touched now, as they would look like growth later. */
static bool make_buckets(struct error *error)
{
    buckets = pages_allocate(BUCKETS, sizeof *buckets, error);
    if (buckets)
        memset(buckets, 0, BUCKETS * sizeof *buckets);
    return buckets != NULL;
}

bool python_heap_mirror(struct error *error)
{
    json_t *domains = python_ask("worker.hidden_domains", json_array(), error);
    bool ok = domains && (json_array_size(domains) == 0 || make_buckets(error));
    for (size_t i = 0; ok && i < json_array_size(domains); i++)
        ok = mirror_domain((int)json_integer_value(json_array_get(domains, i)), error);
    json_decref(domains);
    return ok;
}
