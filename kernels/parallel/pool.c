/* A run ends when its tasks are done, whichever threads did them. So a thread that has lost its CPU
 * to another program holds up the rest only if it was inside a task. To keep that rare, the helpers
 * offer their CPU to others between tasks. The caller is always needed, so it changes places with a
 * helper instead. */
#include "kernels/parallel/pool.h"

#include "base/list.h"
#include "base/os/clock.h"
#include "base/os/pages.h"
#include "base/os/thread.h"
#include "probes/host/topology.h"

#include <stdalign.h>
#include <stdatomic.h>
#include <stdlib.h>
#include <string.h>

enum { CACHE_LINE_PAIR = 128, STACK_BYTES = 1 << 20, SPINS_PER_CLOCK_READ = 64 };

/* This is longer than the gaps inside a tree, and short beside a scheduler's time slice. */
static const double SPIN_SECONDS = 1e-3;

/* A helper yields well within the shortest time slice. If that or a preemption takes as long as a
 * slice, the CPU counts as shared for a while. */
static const double YIELD_EVERY_SECONDS = 3e-4, SLICE_SECONDS = 7e-4, SHARED_FOR_SECONDS = 0.05;
static const double CALLER_CHECK_SECONDS = 2e-3;

/* One thread of the pool. The caller is member 0, and the others are helpers. */
struct member {
    /* The tasks left in its range: the first in the high half, and the end in the low half. */
    alignas(CACHE_LINE_PAIR) _Atomic uint64_t tasks;

    /* These seldom change, so the caller finds them in its own cache. */
    alignas(CACHE_LINE_PAIR) atomic_bool is_asleep;
    atomic_bool is_away, shares_its_cpu;
    unsigned cpu_rank;
    struct semaphore wake;
    struct pool *pool;
    struct thread thread;

    alignas(CACHE_LINE_PAIR) double yielded_at;
    double shared_until;
};

struct pool {
    unsigned threads, started;
    enum pool_mode mode;
    struct topology *topology;
    bool pinned;
    atomic_bool is_closing;

    /* A thread may read these only while it holds a task, as the run cannot end meanwhile. */
    alignas(CACHE_LINE_PAIR) pool_task *task;
    void *context;
    alignas(CACHE_LINE_PAIR) atomic_size_t unfinished;

    /* Of the caller. */
    alignas(CACHE_LINE_PAIR) double checked_at;
    struct thread_usage usage;
    unsigned last_partner;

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

static uint64_t make_range(uint64_t first, uint64_t end)
{
    return first << 32 | end;
}

static bool is_empty(uint64_t range)
{
    return (uint32_t)(range >> 32) == (uint32_t)range;
}

static bool avoids_neighbours(const struct pool *pool)
{
    return pool->pinned && pool->mode == POOL_PINNED;
}

/* A helper waits for tasks, and the caller for their end. */
static bool is_wanted(const struct member *member)
{
    const struct pool *pool = member->pool;
    if (member == pool->members)
        return pool->unfinished == 0;
    return !is_empty(member->tasks) || pool->is_closing;
}

/* Only a helper whose CPU is shared says that it is away. Any other is back in a microsecond. */
static void give_way(struct member *member, double now)
{
    bool is_shared = now < member->shared_until;
    if (member->shares_its_cpu != is_shared)
        member->shares_its_cpu = is_shared;
    if (is_shared)
        member->is_away = true;
    thread_yield();
    if (is_shared)
        member->is_away = false;
    member->yielded_at = clock_seconds();
    if (member->yielded_at - now > SLICE_SECONDS)
        member->shared_until = member->yielded_at + SHARED_FOR_SECONDS;
}

static bool spin_until_wanted(struct member *member)
{
    bool gives_way = avoids_neighbours(member->pool) && member != member->pool->members;
    double now = clock_seconds();
    double deadline = now + SPIN_SECONDS;
    while (now < deadline) {
        if (gives_way && now - member->yielded_at > YIELD_EVERY_SECONDS) {
            give_way(member, now);
            deadline += member->yielded_at - now;
        }
        for (unsigned i = 0; i < SPINS_PER_CLOCK_READ; i++) {
            if (is_wanted(member))
                return true;
            pause_cpu();
        }
        now = clock_seconds();
    }
    return false;
}

/* Whoever clears `is_asleep` posts, unless that is the sleeper itself. So no wake is lost or left
 * over. It may return before the member is wanted. */
static void wait_until_wanted(struct member *member)
{
    if (member->pool->pinned && spin_until_wanted(member))
        return;
    member->is_asleep = true;
    if (!is_wanted(member) || !atomic_exchange(&member->is_asleep, false))
        semaphore_wait(&member->wake);
}

static void wake(struct member *member)
{
    if (member->is_asleep && atomic_exchange(&member->is_asleep, false))
        semaphore_post(&member->wake);
}

/* The owner takes its tasks from the front, and the others from the back. */
static bool take_task(struct member *owner, bool is_own, size_t *task)
{
    uint64_t range = owner->tasks;
    while (!is_empty(range)) {
        uint64_t first = range >> 32;
        uint64_t end = (uint32_t)range;
        *task = is_own ? first : end - 1;
        uint64_t rest = is_own ? make_range(first + 1, end) : make_range(first, end - 1);
        if (atomic_compare_exchange_weak(&owner->tasks, &range, rest))
            return true;
    }
    return false;
}

static void run_tasks_of(struct pool *pool, unsigned owner, unsigned thread)
{
    size_t done = 0;
    for (size_t task = 0; take_task(&pool->members[owner], owner == thread, &task); done++)
        pool->task(pool->context, task, thread);
    if (done > 0 && atomic_fetch_sub(&pool->unfinished, done) == done && thread != 0)
        wake(&pool->members[0]);
}

/* Runs the thread's own tasks and then helps the others. */
static void run_share(struct pool *pool, unsigned thread)
{
    unsigned ranges = pool->mode == POOL_IN_STEP ? 1 : pool->threads;
    for (unsigned i = 0; i < ranges; i++)
        run_tasks_of(pool, (thread + i) % pool->threads, thread);
}

static void thread_main(void *argument)
{
    struct member *member = argument;
    struct pool *pool = member->pool;
    while (!pool->is_closing) {
        wait_until_wanted(member);
        run_share(pool, (unsigned)(member - pool->members));
    }
}

static void pin(const struct pool *pool, const struct member *member)
{
    topology_pin(pool->topology, member->thread.handle, member->cpu_rank);
}

/* The helpers take turns, so that two busy CPUs are not swapped for each other again and again. */
static void change_callers_cpu(struct pool *pool)
{
    struct member *caller = &pool->members[0];
    for (unsigned tries = 1; tries < pool->threads; tries++) {
        pool->last_partner = pool->last_partner % (pool->threads - 1) + 1;
        struct member *partner = &pool->members[pool->last_partner];
        if (partner->shares_its_cpu)
            continue;
        unsigned rank = caller->cpu_rank;
        caller->cpu_rank = partner->cpu_rank;
        partner->cpu_rank = rank;
        pin(pool, partner);
        pin(pool, caller);
        return;
    }
}

/* Time in which the caller neither ran nor slept has gone to another program. */
static void check_callers_cpu(struct pool *pool)
{
    double seconds = clock_seconds() - pool->checked_at;
    if (seconds < CALLER_CHECK_SECONDS)
        return;
    struct thread_usage usage = thread_own_usage();
    double lost = seconds - (usage.cpu_s - pool->usage.cpu_s);
    if (usage.preemptions > pool->usage.preemptions && usage.sleeps == pool->usage.sleeps &&
        lost > MAX_OF(SLICE_SECONDS, seconds / 4)) {
        change_callers_cpu(pool);
        usage = thread_own_usage();
    }
    pool->usage = usage;
    pool->checked_at = clock_seconds();
}

/* A helper may leave or come back meanwhile, so the caller keeps whatever is not handed out. */
static void hand_out(struct pool *pool, size_t count)
{
    size_t present = pool_threads_present(pool);
    size_t shares = MIN_OF(count, present);
    size_t end = count;
    unsigned next = 1;
    for (size_t left = shares; left > 1 && next < pool->threads; next++) {
        struct member *helper = &pool->members[next];
        if (helper->is_away)
            continue;
        left--;
        size_t first = count * left / shares;
        atomic_store_explicit(&helper->tasks, make_range(first, end), memory_order_release);
        end = first;
    }
    atomic_store_explicit(&pool->members[0].tasks, make_range(0, end), memory_order_release);
    /* A helper that has not seen its tasks must be seen to sleep. */
    atomic_thread_fence(memory_order_seq_cst);
    for (unsigned i = 1; i < next; i++)
        wake(&pool->members[i]);
}

void pool_start(struct pool *pool, size_t count, pool_task *task, void *context)
{
    if (avoids_neighbours(pool))
        check_callers_cpu(pool);
    pool->task = task;
    pool->context = context;
    atomic_store_explicit(&pool->unfinished, count, memory_order_relaxed);
    hand_out(pool, count);
}

void pool_finish(struct pool *pool)
{
    run_share(pool, 0);
    while (!is_wanted(&pool->members[0]))
        wait_until_wanted(&pool->members[0]);
}

void pool_run(struct pool *pool, size_t count, pool_task *task, void *context)
{
    if (count <= 1 || pool->threads == 1) {
        for (size_t i = 0; i < count; i++)
            task(context, i, 0);
        return;
    }
    pool_start(pool, count, task, context);
    pool_finish(pool);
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

static bool place_and_start(struct pool *pool, struct error *error)
{
    if (pool->mode != POOL_FLOATING) {
        pool->topology = topology_open(error);
        if (!pool->topology)
            return false;
        /* With more threads than CPUs, a spinning thread would hold up the one it waits for. */
        pool->pinned = pool->threads <= topology_count(pool->topology).allowed_threads;
    }
    if (!start_threads(pool, error))
        return false;
    for (unsigned i = 0; pool->pinned && i < pool->threads; i++)
        pin(pool, &pool->members[i]);
    pool->usage = thread_own_usage();
    pool->checked_at = clock_seconds();
    return true;
}

struct pool *pool_open(unsigned threads, enum pool_mode mode, struct error *error)
{
    struct pool *pool =
        pages_allocate(1, sizeof(struct pool) + threads * sizeof(struct member), error);
    if (!pool)
        return NULL;
    pool->threads = threads;
    pool->started = 1;
    pool->mode = mode;
    pool->members[0].thread.handle = thread_own_handle();
    for (unsigned i = 0; i < threads; i++) {
        pool->members[i].pool = pool;
        pool->members[i].cpu_rank = i;
        semaphore_init(&pool->members[i].wake);
    }
    if (place_and_start(pool, error))
        return pool;
    pool_close(pool);
    return NULL;
}

void pool_close(struct pool *pool)
{
    if (!pool)
        return;
    pool->is_closing = true;
    for (unsigned i = 1; i < pool->started; i++)
        wake(&pool->members[i]);
    for (unsigned i = 1; i < pool->started; i++)
        thread_join(&pool->members[i].thread);
    if (pool->pinned)
        topology_unpin(pool->topology, thread_own_handle());
    topology_close(pool->topology);
    pages_free(pool);
}

unsigned pool_threads(const struct pool *pool)
{
    return pool->threads;
}

unsigned pool_threads_present(const struct pool *pool)
{
    unsigned present = 0;
    for (unsigned i = 0; i < pool->threads; i++)
        present += !pool->members[i].is_away;
    return present;
}
