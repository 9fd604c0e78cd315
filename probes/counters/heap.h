/* glibc's own account of this process's heap. Reading it allocates nothing after the first time. */
#pragma once

struct heap_reading {
    double used_bytes;   /* in live blocks, with their overhead */
    double mapped_bytes; /* taken from the system */
};

struct heap_reading heap_read(void);
