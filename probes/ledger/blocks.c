/* Counts live heap blocks, and leaves the work to whichever allocator comes next. */
#include "probes/ledger/ledger.h"

#include <dlfcn.h>
#include <malloc.h>
#include <stdlib.h>

/* clang-format off */
#define FUNCTIONS(X) X(malloc) X(calloc) X(realloc) X(memalign) X(aligned_alloc) X(posix_memalign) X(free)
#define DECLARE(name) __typeof__(name) *(name);
#define FIND(name) *(void **)&functions.name = dlsym(RTLD_NEXT, #name);
/* clang-format on */

struct allocator {
    FUNCTIONS(DECLARE)
};

/* The first call can come before any constructor. All are looked up then: a later dlsym could come
 * from within dlerror, and would free the message that dlerror is working on. */
static const struct allocator *next_allocator(void)
{
    static struct allocator functions;
    if (!functions.free) {
        FUNCTIONS(FIND)
    }
    return &functions;
}

static void *count_block(void *block, long change)
{
    if (block)
        atomic_fetch_add_explicit(&treeprobe_ledger.blocks, change, memory_order_relaxed);
    return block;
}

void *malloc(size_t size)
{
    return count_block(next_allocator()->malloc(size), 1);
}

void *calloc(size_t nmemb, size_t size)
{
    return count_block(next_allocator()->calloc(nmemb, size), 1);
}

void *realloc(void *ptr, size_t size)
{
    void *moved = next_allocator()->realloc(count_block(ptr, -1), size);
    bool failed = !moved && size != 0; /* The old block is then still live. */
    count_block(failed ? ptr : moved, 1);
    return moved;
}

void *memalign(size_t alignment, size_t size)
{
    return count_block(next_allocator()->memalign(alignment, size), 1);
}

void *aligned_alloc(size_t alignment, size_t size)
{
    return count_block(next_allocator()->aligned_alloc(alignment, size), 1);
}

int posix_memalign(void **memptr, size_t alignment, size_t size)
{
    int status = next_allocator()->posix_memalign(memptr, alignment, size);
    if (status == 0)
        count_block(*memptr, 1);
    return status;
}

void free(void *ptr)
{
    next_allocator()->free(count_block(ptr, -1));
}
