/* A pool is a set of threads that run numbered tasks in parallel, and that stay alive between runs.
 * The calling thread is thread 0 and takes its share of the tasks. */
#pragma once

#include "base/error.h"

enum pool_mode {
    POOL_PINNED,   /* for timed loops: a CPU each, and idle threads spin before they sleep */
    POOL_FLOATING, /* for work beside a driver or library: no pinning and no spinning */
    POOL_IN_STEP,  /* pinned, and every run waits for every thread, so that a neighbour shows */
};

struct pool;
typedef void pool_task(void *context, size_t task, unsigned thread);

struct pool *pool_open(unsigned threads, enum pool_mode mode, struct error *error);
void pool_close(struct pool *pool);
unsigned pool_threads(const struct pool *pool);

/* How many of them are not giving way to another program just now. Work is best cut for these. */
unsigned pool_threads_present(const struct pool *pool);

/* Runs tasks 0 to count - 1 and returns when all are done. Each thread starts on the same range
 * of task numbers every time, which keeps its data in its cache, and then helps the others. */
void pool_run(struct pool *pool, size_t count, pool_task *task, void *context);

/* The two halves of `pool_run`. Between them the caller may do other work, but not with the pool.
 */
void pool_start(struct pool *pool, size_t count, pool_task *task, void *context);
void pool_finish(struct pool *pool);
