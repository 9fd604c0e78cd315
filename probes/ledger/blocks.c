/* Counts live heap blocks, tells the recorder of blocks and mappings, and leaves the work to
 * whichever allocator comes next. */
#include "probes/ledger/recorder.h"

#include <dlfcn.h>
#include <malloc.h>
#include <stdarg.h>
#include <stdlib.h>
#include <sys/mman.h>

/* clang-format off */
#define FUNCTIONS(X) X(malloc) X(calloc) X(realloc) X(memalign) X(aligned_alloc) X(posix_memalign) \
    X(mmap) X(mremap) X(munmap) X(free)
#define DECLARE(name) __typeof__(name) *(name);
#define FIND(name) *(void **)&next.name = dlsym(RTLD_NEXT, #name);
/* clang-format on */

static struct allocator {
    FUNCTIONS(DECLARE)
} next;

static volatile bool is_looking_up;

/* The first call can come before any constructor. All are looked up then: a later dlsym could come
 * from within dlerror, and would free the message that dlerror is working on. */
static const struct allocator *next_allocator(void)
{
    if (!next.free) {
        is_looking_up = true;
        FUNCTIONS(FIND)
        is_looking_up = false;
    }
    return &next;
}

static void *count_new(void *block, size_t bytes)
{
    if (block)
        atomic_fetch_add_explicit(&treeprobe_ledger.blocks, 1, memory_order_relaxed);
    record_block(block, bytes);
    return block;
}

/* It comes before the block is freed, after which another thread may get the same address. */
static void *count_freed(void *block)
{
    if (block)
        atomic_fetch_sub_explicit(&treeprobe_ledger.blocks, 1, memory_order_relaxed);
    forget_block(block);
    return block;
}

void *malloc(size_t size)
{
    return count_new(next_allocator()->malloc(size), size);
}

/* Before glibc 2.34, dlsym asks for a block here, and does without if it gets none. */
void *calloc(size_t nmemb, size_t size)
{
    return is_looking_up ? NULL : count_new(next_allocator()->calloc(nmemb, size), nmemb * size);
}

void *realloc(void *ptr, size_t size)
{
    void *moved = next_allocator()->realloc(count_freed(ptr), size);
    if (!moved && size != 0) /* It failed, and the old block is still live. */
        count_new(ptr, malloc_usable_size(ptr));
    return count_new(moved, size);
}

void *memalign(size_t alignment, size_t size)
{
    return count_new(next_allocator()->memalign(alignment, size), size);
}

void *aligned_alloc(size_t alignment, size_t size)
{
    return count_new(next_allocator()->aligned_alloc(alignment, size), size);
}

int posix_memalign(void **memptr, size_t alignment, size_t size)
{
    int status = next_allocator()->posix_memalign(memptr, alignment, size);
    if (status == 0)
        count_new(*memptr, size);
    return status;
}

void free(void *ptr)
{
    next_allocator()->free(count_freed(ptr));
}

void *mmap(void *addr, size_t len, int prot, int flags, int fd, off_t offset)
{
    void *start = next_allocator()->mmap(addr, len, prot, flags, fd, offset);
    record_mapping(start, len);
    return start;
}

void *mmap64(void *addr, size_t len, int prot, int flags, int fd, off64_t offset)
    __attribute__((alias("mmap")));

void *mremap(void *addr, size_t old_len, size_t new_len, int flags, ...)
{
    va_list rest;
    va_start(rest, flags);
    void *wanted = flags & MREMAP_FIXED ? va_arg(rest, void *) : NULL;
    va_end(rest);
    forget_mapping(addr, old_len);
    void *moved = next_allocator()->mremap(addr, old_len, new_len, flags, wanted);
    if (moved == MAP_FAILED)
        record_mapping(addr, old_len);
    else
        record_mapping(moved, new_len);
    return moved;
}

int munmap(void *addr, size_t len)
{
    forget_mapping(addr, len);
    return next_allocator()->munmap(addr, len);
}

void *own_pages_map(size_t bytes)
{
    void *pages = next_allocator()->mmap(NULL, bytes, PROT_READ | PROT_WRITE,
                                         MAP_PRIVATE | MAP_ANONYMOUS | MAP_NORESERVE, -1, 0);
    return pages == MAP_FAILED ? NULL : pages;
}

void own_pages_unmap(void *pages, size_t bytes)
{
    next_allocator()->munmap(pages, bytes);
}
