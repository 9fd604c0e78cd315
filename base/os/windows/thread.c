#include "base/os/thread.h"
#include "base/os/windows/win32.h"

#include <errno.h>
#include <process.h>
#include <string.h>

/* The kernel's semaphore would be a handle to close. This one is only memory, and all zeros. */
struct counted_lock {
    SRWLOCK lock;
    CONDITION_VARIABLE posted;
    size_t count;
};

_Static_assert(sizeof(struct counted_lock) <= sizeof(struct semaphore),
               "a semaphore needs more storage");

static unsigned WINAPI run(void *argument)
{
    const struct thread *thread = argument;
    thread->function(thread->context);
    return 0;
}

bool thread_start(struct thread *thread, struct error *error)
{
    thread->handle = _beginthreadex(NULL, (unsigned)thread->stack_bytes, run, thread,
                                    STACK_SIZE_PARAM_IS_A_RESERVATION, NULL);
    return thread->handle ||
           FAIL(error, ERROR_UNAVAILABLE, "cannot start a thread: %s", strerror(errno));
}

void thread_join(const struct thread *thread)
{
    /* NOLINTNEXTLINE(performance-no-int-to-ptr): the C runtime gives a number */
    HANDLE handle = (HANDLE)thread->handle;
    WaitForSingleObject(handle, INFINITE);
    CloseHandle(handle);
}

/* It means whichever thread uses it. */
uintptr_t thread_own_handle(void)
{
    return (uintptr_t)GetCurrentThread();
}

void thread_yield(void)
{
    SwitchToThread();
}

struct thread_usage thread_own_usage(void)
{
    FILETIME kernel = {0};
    FILETIME user = {0};
    GetThreadTimes(GetCurrentThread(), &(FILETIME){0}, &(FILETIME){0}, &kernel, &user);
    return (struct thread_usage){.cpu_s = win32_file_seconds(kernel) + win32_file_seconds(user)};
}

static struct counted_lock *lock(struct semaphore *semaphore)
{
    struct counted_lock *native = (void *)semaphore->storage;
    AcquireSRWLockExclusive(&native->lock);
    return native;
}

void semaphore_init(struct semaphore *semaphore)
{
    *semaphore = (struct semaphore){0};
}

void semaphore_post(struct semaphore *semaphore)
{
    struct counted_lock *native = lock(semaphore);
    native->count++;
    WakeConditionVariable(&native->posted);
    ReleaseSRWLockExclusive(&native->lock);
}

void semaphore_wait(struct semaphore *semaphore)
{
    struct counted_lock *native = lock(semaphore);
    while (native->count == 0)
        SleepConditionVariableSRW(&native->posted, &native->lock, INFINITE, 0);
    native->count--;
    ReleaseSRWLockExclusive(&native->lock);
}
