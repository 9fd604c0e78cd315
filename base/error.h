/* The error convention: a fallible function returns false (or NULL) and fills a `struct error`.
 * The first cause is kept, so that cleaning up cannot overwrite it. */
#pragma once

#include <stdbool.h>
#include <stddef.h>
#include <stdio.h>

#define PRINTF_LIKE(format_at) __attribute__((format(printf, format_at, (format_at) + 1)))

enum error_kind {
    ERROR_NONE,
    ERROR_USAGE,       /* bad flags or bad input */
    ERROR_UNAVAILABLE, /* what was asked for is not there, or does not fit */
    ERROR_FAILED,      /* something that should have worked did not */
    ERROR_WRONG,       /* it seemed to work, and the answer is wrong */
    ERROR_BUSY,        /* other programs hold what it needs, so it may work later */
};

struct error {
    enum error_kind kind;
    char message[1024];
};

PRINTF_LIKE(3) void error_set(struct error *error, enum error_kind kind, const char *format, ...);

/* A macro, so that static analysis sees the false. */
#define FAIL(error, kind, ...) (error_set(error, kind, __VA_ARGS__), false)

/* Zeroed memory for `free`, or NULL with the error set. */
void *allocate(size_t count, size_t size, struct error *error);
