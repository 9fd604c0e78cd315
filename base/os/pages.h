/* Large arrays, straight from the kernel. They come zeroed and aligned to 128 bytes, ask for huge
 * pages because the trainer reads them at random, and leave nothing behind in the heap. */
#pragma once

#include "base/error.h"

/* NULL with the error set on failure. A cache line past the end may be read. */
void *pages_allocate(size_t count, size_t size, struct error *error);
void pages_free(void *memory);
