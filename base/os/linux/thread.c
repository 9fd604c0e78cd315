#include "base/os/thread.h"

#include <pthread.h>
#include <sched.h>
#include <semaphore.h>
#include <string.h>
#include <sys/resource.h>
#include <time.h>

_Static_assert(sizeof(sem_t) <= sizeof(struct semaphore), "a semaphore needs more storage");

static void *run(void *argument)
{
    const struct thread *thread = argument;
    thread->function(thread->context);
    return NULL;
}

bool thread_start(struct thread *thread, struct error *error)
{
    pthread_attr_t attributes;
    pthread_attr_init(&attributes);
    if (thread->stack_bytes)
        pthread_attr_setstacksize(&attributes, thread->stack_bytes);
    pthread_t handle = 0;
    int status = pthread_create(&handle, &attributes, run, thread);
    pthread_attr_destroy(&attributes);
    thread->handle = handle;
    return status == 0 ||
           FAIL(error, ERROR_UNAVAILABLE, "cannot start a thread: %s", strerror(status));
}

void thread_join(const struct thread *thread)
{
    pthread_join(thread->handle, NULL);
}

uintptr_t thread_own_handle(void)
{
    return pthread_self();
}

void thread_yield(void)
{
    sched_yield();
}

struct thread_usage thread_own_usage(void)
{
    struct timespec cpu = {0};
    struct rusage usage = {0};
    clock_gettime(CLOCK_THREAD_CPUTIME_ID, &cpu);
    getrusage(RUSAGE_THREAD, &usage);
    return (struct thread_usage){.cpu_s = (double)cpu.tv_sec + 1e-9 * (double)cpu.tv_nsec,
                                 .sleeps = usage.ru_nvcsw,
                                 .preemptions = usage.ru_nivcsw};
}

static sem_t *native(struct semaphore *semaphore)
{
    return (sem_t *)(void *)semaphore->storage;
}

void semaphore_init(struct semaphore *semaphore)
{
    sem_init(native(semaphore), 0, 0);
}

void semaphore_post(struct semaphore *semaphore)
{
    sem_post(native(semaphore));
}

void semaphore_wait(struct semaphore *semaphore)
{
    while (sem_wait(native(semaphore)) != 0)
        continue; /* a signal interrupted the wait */
}
