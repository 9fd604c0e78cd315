/* Threads, and the semaphores that they wake each other with. */
#pragma once

#include "base/error.h"

#include <stdint.h>

/* It must stay where it is from `thread_start` until `thread_join`. */
struct thread {
    void (*function)(void *context);
    void *context;
    size_t stack_bytes; /* 0 for the system's usual size */
    uintptr_t handle;   /* the system's own, set by `thread_start` */
};

bool thread_start(struct thread *thread, struct error *error);
void thread_join(const struct thread *thread);

/* The handle of the calling thread. */
uintptr_t thread_own_handle(void);

/* Lets another program that waits for this CPU run first. Without one it returns at once. */
void thread_yield(void);

/* What the calling thread has had of the CPU since it started. Where the system does not count
 * sleeps and preemptions, they stay 0. */
struct thread_usage {
    double cpu_s;
    long sleeps, preemptions;
};

struct thread_usage thread_own_usage(void);

/* It holds the system's own semaphore, so that it can lie in a cache line of the user's choice. */
struct semaphore {
    uint64_t storage[4];
};

void semaphore_init(struct semaphore *semaphore);
void semaphore_post(struct semaphore *semaphore);
void semaphore_wait(struct semaphore *semaphore);
