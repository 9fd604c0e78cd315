#include "kernels/parallel/pool.h"

#include "base/list.h"
#include "base/os/clock.h"

#include <criterion/criterion.h>
#include <poll.h>
#include <pthread.h>
#include <signal.h>
#include <stdatomic.h>

enum { MOST_TASKS = 40, MOST_THREADS = 9 };

struct tally {
    unsigned runs[MOST_TASKS];
    atomic_bool is_busy[MOST_THREADS];
    atomic_bool shared_a_number;
};

static void count_task(void *context, size_t task, unsigned thread)
{
    struct tally *tally = context;
    if (atomic_exchange(&tally->is_busy[thread], true))
        tally->shared_a_number = true;
    tally->runs[task]++;
    tally->is_busy[thread] = false;
}

static void expect_each_task_once(struct pool *pool, size_t count)
{
    struct tally tally = {0};
    pool_run(pool, count, count_task, &tally);
    bool ok = !tally.shared_a_number;
    for (size_t task = 0; task < MOST_TASKS; task++)
        ok = ok && tally.runs[task] == (task < count);
    if (!ok)
        cr_assert_fail("%zu tasks on %u threads", count, pool_threads(pool));
}

/* The pauses let the helpers fall asleep. */
Test(pool, runs_each_task_once_before_it_returns)
{
    static const unsigned thread_counts[] = {1, 2, 3, MOST_THREADS};
    for (enum pool_mode mode = POOL_PINNED; mode <= POOL_IN_STEP; mode++)
        for (size_t i = 0; i < COUNT_OF(thread_counts); i++) {
            struct pool *pool = pool_open(thread_counts[i], mode, &(struct error){0});
            for (size_t run = 0; run < (mode == POOL_IN_STEP ? 100 : 3000); run++) {
                expect_each_task_once(pool, run * 7 % MOST_TASKS);
                if (run % 500 == 50)
                    clock_pause(0.002);
            }
            pool_close(pool);
        }
}

static atomic_bool is_held, may_go_on;

static void hold_thread(int signal)
{
    (void)signal;
    is_held = true;
    while (!may_go_on)
        poll(NULL, 0, 1);
}

/* Neither of two tasks ends before a helper has taken one. */
static void name_helper(void *context, size_t task, unsigned thread)
{
    (void)task;
    _Atomic pthread_t *helper = context;
    if (thread > 0)
        *helper = pthread_self();
    while (!*helper)
        clock_pause(0.001);
}

Test(pool, does_not_wait_for_a_thread_that_has_no_task)
{
    struct pool *pool = pool_open(2, POOL_FLOATING, &(struct error){0});
    _Atomic pthread_t helper = 0;
    pool_run(pool, 2, name_helper, (void *)&helper);
    signal(SIGUSR1, hold_thread);
    pthread_kill(helper, SIGUSR1);
    while (!is_held)
        clock_pause(0.001);
    for (size_t count = 0; count < MOST_TASKS; count++)
        expect_each_task_once(pool, count);
    may_go_on = true;
    pool_close(pool);
}
