#include "probes/counters/heap.h"

#include <dlfcn.h>
#include <stddef.h>
#include <stdint.h>

/* mallinfo2 came with glibc 2.33, and the older mallinfo has the same counters in 32 bits. Both are
 * looked up at run time, so that one executable serves both. */
enum { ARENAS = 0, LARGE_BLOCKS = 4, SMALL_BLOCKS = 7, COUNTERS = 10 };

struct wide_counters {
    size_t bytes[COUNTERS];
};

struct narrow_counters {
    uint32_t bytes[COUNTERS];
};

/* A narrow counter wraps round at 4 GiB. This follows it, if it moves by under 2 GiB at a time. */
static double follow(double before, uint32_t counter)
{
    return before + (int32_t)(counter - (uint32_t)(int64_t)before);
}

static struct heap_reading read_narrow(struct narrow_counters heap)
{
    /* From the middle of the range, the first step lands on the counter itself. */
    static struct heap_reading last = {.used_bytes = INT32_MAX, .mapped_bytes = INT32_MAX};
    last.used_bytes = follow(last.used_bytes, heap.bytes[SMALL_BLOCKS] + heap.bytes[LARGE_BLOCKS]);
    last.mapped_bytes = follow(last.mapped_bytes, heap.bytes[ARENAS] + heap.bytes[LARGE_BLOCKS]);
    return last;
}

/* A block is counted as small or as large, and may change sides between cycles. */
static struct heap_reading read_wide(struct wide_counters heap)
{
    return (struct heap_reading){
        .used_bytes = (double)(heap.bytes[SMALL_BLOCKS] + heap.bytes[LARGE_BLOCKS]),
        .mapped_bytes = (double)(heap.bytes[ARENAS] + heap.bytes[LARGE_BLOCKS])};
}

struct heap_reading heap_read(void)
{
    static struct wide_counters (*wide)(void);
    static struct narrow_counters (*narrow)(void);
    if (!narrow) {
        *(void **)&wide = dlsym(RTLD_DEFAULT, "mallinfo2");
        *(void **)&narrow = dlsym(RTLD_DEFAULT, "mallinfo");
    }
    return wide ? read_wide(wide()) : read_narrow(narrow());
}
