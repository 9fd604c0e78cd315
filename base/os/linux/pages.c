#include "base/os/pages.h"

#include <stdint.h>
#include <string.h>
#include <sys/mman.h>

/* The header holds the mapping's length, and keeps the array aligned for any vector. */
enum { HEADER_BYTES = 128, SLACK_BYTES = 64 };

void *pages_allocate(size_t count, size_t size, struct error *error)
{
    size_t length = 0;
    char *mapping = MAP_FAILED;
    if (!__builtin_mul_overflow(count, size, &length) && length < SIZE_MAX / 2) {
        length += HEADER_BYTES + SLACK_BYTES;
        mapping = mmap(NULL, length, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
    }
    if (mapping == MAP_FAILED) {
        error_set(error, ERROR_UNAVAILABLE, "out of memory for an array of %.0f MB",
                  (double)count * (double)size / 1e6);
        return NULL;
    }
    madvise(mapping, length, MADV_HUGEPAGE); /* only a hint, so a refusal is no error */
    memcpy(mapping, &length, sizeof length);
    return mapping + HEADER_BYTES;
}

void pages_free(void *memory)
{
    if (!memory)
        return;
    char *mapping = (char *)memory - HEADER_BYTES;
    size_t length = 0;
    memcpy(&length, mapping, sizeof length);
    munmap(mapping, length);
}
