#include "kernels/peaks/controls.h"

#include "base/os/clock.h"
#include "base/os/pages.h"
#include "kernels/parallel/pool.h"
#include "reports/stats/summary.h"

#include <math.h>
#include <stdatomic.h>
#include <stdint.h>
#include <string.h>

enum { TABLE_WORDS = 1 << 21, BINS = 2048, STEPS = 1 << 21, POOL_RUNS = 128 };

/* Counts scattered keys, as a histogram does. That keeps a core's units full, so another
 * thread on the same core slows it down. */
static void count_keys(size_t steps)
{
    volatile uint32_t bins[BINS] = {0};
    for (uint32_t i = 0; i < steps; i++)
        bins[i * 2654435761U >> 21] += i;
}

static void count_share(void *context, size_t task, unsigned thread)
{
    (void)context;
    (void)task;
    (void)thread;
    count_keys(STEPS / POOL_RUNS);
}

static void gather(const volatile uint64_t *table)
{
    for (uint32_t i = 0; i < STEPS / 4; i++)
        (void)table[i * 2654435761U >> 11];
}

/* Each step needs the one before, which leaves most of a core idle. So its time follows the clock,
 * and hardly feels a neighbour. The fastest of a few tries escapes an interruption. */
static double time_chain(void)
{
    enum { TRIES = 4 };
    static volatile uint64_t link = 1;
    double fastest = INFINITY;
    for (int i = 0; i < TRIES; i++) {
        uint64_t value = link;
        double start = clock_seconds();
        for (uint32_t step = 0; step < STEPS / 16; step++)
            value *= value | 1;
        link = value;
        fastest = fmin(fastest, clock_seconds() - start);
    }
    return fastest;
}

/* A piece is too short for an interrupt to spoil every try. So only what lasts slows it, such as
 * another guest on the same core. */
static void time_core(void *context, size_t task, unsigned thread)
{
    enum { TRIES = 6 };
    (void)task;
    (void)thread;
    double fastest = INFINITY;
    for (int i = 0; i < TRIES; i++) {
        double start = clock_seconds();
        count_keys(STEPS / 32);
        fastest = fmin(fastest, clock_seconds() - start);
    }
    *(atomic_size_t *)context += (size_t)(1e9 * fastest);
}

static double time_cores(struct pool *pool)
{
    atomic_size_t nanoseconds = 0;
    pool_run(pool, pool_threads(pool), time_core, &nanoseconds);
    return 1e-9 * (double)nanoseconds / pool_threads(pool);
}

static void do_nothing(void *context, size_t task, unsigned thread)
{
    (void)context;
    (void)task;
    (void)thread;
}

/* A hypervisor may move a guest's CPUs to cores that share no cache. Each is as fast there, but a
 * word between them takes several times as long. */
static double time_handover(struct pool *pool)
{
    enum { TRIES = 6, RUNS = 16 };
    unsigned helpers = pool_threads(pool) - 1;
    if (helpers == 0)
        return NAN;
    double times[TRIES];
    for (int i = 0; i < TRIES; i++) {
        double start = clock_seconds();
        for (int run = 0; run < RUNS; run++)
            pool_run(pool, pool_threads(pool), do_nothing, NULL);
        times[i] = clock_seconds() - start;
    }
    return spread_of(times, TRIES).median / (RUNS * helpers);
}

bool controls_measure(unsigned threads, struct control *control, struct error *error)
{
    uint64_t *table = pages_allocate(TABLE_WORDS, sizeof *table, error);
    struct pool *pool = table ? pool_open(threads, POOL_IN_STEP, error) : NULL;
    if (pool) {
        memset(table, 1, TABLE_WORDS * sizeof *table);
        double start = clock_seconds();
        count_keys(STEPS);
        double computed = clock_seconds();
        gather(table);
        pool_run(pool, threads, count_share, NULL); /* wakes the threads */
        double gathered = clock_seconds();
        for (unsigned i = 0; i < POOL_RUNS; i++)
            pool_run(pool, threads, count_share, NULL);
        double end = clock_seconds();
        *control = (struct control){
            .compute_s = computed - start,
            .memory_s = gathered - computed,
            .threads_s = end - gathered,
            .core_s = time_cores(pool),
            .handover_s = time_handover(pool),
            .chain_s = time_chain(),
            .other_load_cpus = NAN,
        };
    }
    pool_close(pool);
    pages_free(table);
    return pool != NULL;
}
