#include "base/os/pages.h"

#include <stdint.h>
#include <windows.h>

enum { SLACK_BYTES = 64 };

/* Large pages need a privilege that users do not have. */
void *pages_allocate(size_t count, size_t size, struct error *error)
{
    size_t length = 0;
    void *memory = NULL;
    if (!__builtin_mul_overflow(count, size, &length) && length < SIZE_MAX / 2)
        memory = VirtualAlloc(NULL, length + SLACK_BYTES, MEM_RESERVE | MEM_COMMIT, PAGE_READWRITE);
    if (!memory)
        error_set(error, ERROR_UNAVAILABLE, "out of memory for an array of %.0f MB",
                  (double)count * (double)size / 1e6);
    return memory;
}

void pages_free(void *memory)
{
    if (memory)
        VirtualFree(memory, 0, MEM_RELEASE);
}
