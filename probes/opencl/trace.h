/* A trace is this process's OpenCL calls, written down as C statements for a reproducer. Each call
 * is written before it is made, so that a crash leaves all that led to it. The statements use the
 * helpers in bench/commands/bundle/parts. */
#pragma once

#include "base/error.h"

/* What is known of a trace. It is kept in a file beside it. */
struct trace_notes {
    bool is_unusable;        /* it has too much data, or buffers in host memory */
    bool has_answer;         /* it ends with the right answer */
    const char *last_kernel; /* that was launched, or NULL */
};

/* Of the trace that another process has left at that path. */
struct trace_notes trace_read_notes(const char *path);

bool trace_begin(const char *path, struct error *error);

bool trace_is_running(void);

/* The rest do nothing unless a trace has begun. */

/* What follows is done again in each cycle of a loop, up to `trace_end`. */
void trace_cycle(void);
void trace_end(void);

/* These end the trace with what the last read should have given. */
void trace_expect_bytes(const void *expected, size_t bytes);
void trace_expect_real(size_t index, size_t size, double value, double tolerance);

/* The expectation is of one record: among the `count` from `first` on, the earliest whose leading
 * int is the highest. */
void trace_expect_best(size_t first, size_t count, size_t size, const void *expected, size_t bytes);
