#include "kernels/parallel/pool.h"

#include "base/list.h"
#include "base/os/clock.h"
#include "base/os/thread.h"
#include "probes/host/topology.h"

#include <stdalign.h>
#include <stdatomic.h>
#include <stdlib.h>
#include <string.h>

enum { CACHE_LINE_PAIR = 128, STACK_BYTES = 1 << 20, SPINS_PER_CLOCK_READ = 64 };

/* This is longer than the gaps inside a tree, and short beside a scheduler's time slice. */
static const double SPIN_SECONDS = 1e-3;

/* One thread of the pool, and the range of tasks that it starts on. */
struct member {
    alignas(CACHE_LINE_PAIR) struct semaphore wake;
    atomic_size_t next_task;
    size_t end_task;
    struct pool *pool;
    struct thread thread;
};

struct pool {
    pool_task *task; /* NULL tells the threads to end */
    void *context;
    size_t task_count;
    unsigned threads, started, active_threads;
    struct topology *topology;
    bool pinned;
    alignas(CACHE_LINE_PAIR) atomic_uint still_working;
    struct member members[];
};

static void pause_cpu(void)
{
#if defined(__x86_64__)
    __builtin_ia32_pause();
#elif defined(__aarch64__)
    __asm__ volatile("yield");
#endif
}

static bool spin_for(struct semaphore *semaphore)
{
    double deadline = clock_seconds() + SPIN_SECONDS;
    do {
        for (unsigned i = 0; i < SPINS_PER_CLOCK_READ; i++) {
            if (semaphore_try_wait(semaphore))
                return true;
            pause_cpu();
        }
    } while (clock_seconds() < deadline);
    return false;
}

static void await_wake(struct member *member)
{
    if (member->pool->pinned && spin_for(&member->wake))
        return;
    semaphore_wait(&member->wake);
}

static void run_tasks_of(struct pool *pool, struct member *owner, unsigned thread)
{
    while (atomic_load_explicit(&owner->next_task, memory_order_relaxed) < owner->end_task) {
        size_t task = atomic_fetch_add_explicit(&owner->next_task, 1, memory_order_relaxed);
        if (task < owner->end_task)
            pool->task(pool->context, task, thread);
    }
}

/* Runs the thread's own tasks and then helps the others. Returns whether it finished last. */
static bool run_share(struct pool *pool, unsigned thread)
{
    unsigned ranges = pool->task_count > pool->active_threads ? pool->active_threads : 1;
    for (unsigned i = 0; i < ranges; i++)
        run_tasks_of(pool, &pool->members[(thread + i) % pool->active_threads], thread);
    return atomic_fetch_sub(&pool->still_working, 1) == 1;
}

static void thread_main(void *argument)
{
    struct member *member = argument;
    struct pool *pool = member->pool;
    await_wake(member);
    while (pool->task) {
        if (run_share(pool, (unsigned)(member - pool->members)))
            semaphore_post(&pool->members[0].wake);
        await_wake(member);
    }
}

void pool_run(struct pool *pool, size_t count, pool_task *task, void *context)
{
    unsigned threads = (unsigned)MIN_OF(count, pool->threads);
    if (threads <= 1) {
        for (size_t i = 0; i < count; i++)
            task(context, i, 0);
        return;
    }
    pool->task = task;
    pool->context = context;
    pool->task_count = count;
    pool->active_threads = threads;
    atomic_store_explicit(&pool->still_working, threads, memory_order_relaxed);
    for (unsigned i = 0; i < threads; i++) {
        struct member *member = &pool->members[i];
        atomic_store_explicit(&member->next_task, count * i / threads, memory_order_relaxed);
        member->end_task = count * (i + 1) / threads;
    }
    for (unsigned i = 1; i < threads; i++)
        semaphore_post(&pool->members[i].wake);
    if (!run_share(pool, 0))
        await_wake(&pool->members[0]);
}

static bool start_threads(struct pool *pool, struct error *error)
{
    for (; pool->started < pool->threads; pool->started++) {
        struct member *member = &pool->members[pool->started];
        struct error cause = {0};
        member->thread =
            (struct thread){.function = thread_main, .context = member, .stack_bytes = STACK_BYTES};
        if (!thread_start(&member->thread, &cause))
            return FAIL(error, cause.kind, "%s; it is thread %u of %u", cause.message,
                        pool->started + 1, pool->threads);
    }
    return true;
}

static bool place_and_start(struct pool *pool, enum pool_mode mode, struct error *error)
{
    if (mode == POOL_PINNED) {
        pool->topology = topology_open(error);
        if (!pool->topology)
            return false;
        /* With more threads than CPUs, a spinning thread would hold up the one it waits for. */
        pool->pinned = pool->threads <= topology_count(pool->topology).allowed_threads;
    }
    if (!start_threads(pool, error))
        return false;
    for (unsigned i = 0; pool->pinned && i < pool->threads; i++)
        topology_pin(pool->topology, pool->members[i].thread.handle, i);
    return true;
}

struct pool *pool_open(unsigned threads, enum pool_mode mode, struct error *error)
{
    size_t bytes = sizeof(struct pool) + threads * sizeof(struct member);
    struct pool *pool = aligned_alloc(CACHE_LINE_PAIR, bytes);
    if (!pool) {
        error_set(error, ERROR_UNAVAILABLE, "out of memory for %u threads", threads);
        return NULL;
    }
    memset(pool, 0, bytes);
    pool->threads = threads;
    pool->started = 1;
    pool->members[0].thread.handle = thread_own_handle();
    for (unsigned i = 0; i < threads; i++) {
        pool->members[i].pool = pool;
        semaphore_init(&pool->members[i].wake);
    }
    if (place_and_start(pool, mode, error))
        return pool;
    pool_close(pool);
    return NULL;
}

void pool_close(struct pool *pool)
{
    if (!pool)
        return;
    pool->task = NULL;
    for (unsigned i = 1; i < pool->started; i++) {
        semaphore_post(&pool->members[i].wake);
        thread_join(&pool->members[i].thread);
    }
    if (pool->pinned)
        topology_unpin(pool->topology, thread_own_handle());
    topology_close(pool->topology);
    free(pool);
}

unsigned pool_threads(const struct pool *pool)
{
    return pool->threads;
}
