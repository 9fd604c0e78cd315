/* Preloaded, this makes one service of the system dearer by real work, as an update might.
 *
 *     DEARER=allocator=N     each malloc takes N nanoseconds more
 *     DEARER=wake=N          the same for each post of a semaphore
 *     DEARER=system-call=N   the kernel runs a filter of N instructions on each system call
 *     DEARER=barrier=F       each OpenMP region ends late, so that a training takes F times as long
 *     DEARER=interrupts=F    a timer takes the CPU away, so that all work takes F times as long */
#include <dlfcn.h>
#include <linux/filter.h>
#include <linux/seccomp.h>
#include <pthread.h>
#include <semaphore.h>
#include <signal.h>
#include <stddef.h>
#include <stdlib.h>
#include <string.h>
#include <sys/prctl.h>
#include <time.h>
#include <unistd.h>

/* A longer gap between two regions is no part of a training. */
static const double LONGEST_GAP_S = 0.005;

static double allocator_ns, wake_ns, barrier_factor, interrupt_factor;

static double read_clock(clockid_t clock)
{
    struct timespec time;
    clock_gettime(clock, &time);
    return (double)time.tv_sec + 1e-9 * (double)time.tv_nsec;
}

static double now(void)
{
    return read_clock(CLOCK_MONOTONIC);
}

static void spin(double seconds)
{
    if (seconds > 0)
        for (double end = now() + seconds; now() < end;)
            continue;
}

static void take_the_cpu(int signal)
{
    static _Thread_local double paid_until;
    (void)signal;
    spin((interrupt_factor - 1) * (read_clock(CLOCK_THREAD_CPUTIME_ID) - paid_until));
    paid_until = read_clock(CLOCK_THREAD_CPUTIME_ID);
}

/* It fires at each of the kernel's ticks at which this thread is running. */
static timer_t start_interrupts(void)
{
    struct timespec interval = {.tv_nsec = 100000};
    struct sigevent event = {.sigev_notify = SIGEV_THREAD_ID, .sigev_signo = SIGPROF};
    event._sigev_un._tid = gettid();
    timer_t timer;
    sigaction(SIGPROF, &(struct sigaction){.sa_handler = take_the_cpu, .sa_flags = SA_RESTART},
              NULL);
    if (timer_create(CLOCK_THREAD_CPUTIME_ID, &event, &timer) != 0)
        abort();
    timer_settime(timer, 0, &(struct itimerspec){interval, interval}, NULL);
    return timer;
}

struct start {
    void *(*function)(void *);
    void *argument;
};

static void *run_with_interrupts(void *context)
{
    struct start start = *(struct start *)context;
    free(context);
    timer_t timer = start_interrupts();
    void *value = start.function(start.argument);
    timer_delete(timer);
    return value;
}

/* NOLINTBEGIN(bugprone-reserved-identifier,cert-dcl37-c,cert-dcl51-cpp,readability-*) */
void *__libc_malloc(size_t size);

void *malloc(size_t size)
{
    spin(1e-9 * allocator_ns);
    return __libc_malloc(size);
}

int sem_post(sem_t *semaphore)
{
    static int (*real)(sem_t *);
    if (!real)
        *(void **)&real = dlsym(RTLD_NEXT, "sem_post");
    spin(1e-9 * wake_ns);
    return real(semaphore);
}

int pthread_create(pthread_t *thread, const pthread_attr_t *attributes, void *(*function)(void *),
                   void *argument)
{
    __typeof__(&pthread_create) real;
    *(void **)&real = dlsym(RTLD_NEXT, "pthread_create");
    struct start *start = interrupt_factor > 1 ? malloc(sizeof *start) : NULL;
    if (!start)
        return real(thread, attributes, function, argument);
    *start = (struct start){function, argument};
    return real(thread, attributes, run_with_interrupts, start);
}

/* A wheel has a runtime of its own, so the real function is looked up from the library that calls.
 */
void GOMP_parallel(void (*work)(void *), void *data, unsigned threads, unsigned flags)
{
    static _Thread_local void (*real)(void (*)(void *), void *, unsigned, unsigned);
    static _Thread_local double ended_at;
    static _Thread_local int depth;
    Dl_info caller;
    if (!real && dladdr(*(void **)&work, &caller))
        *(void **)&real = dlsym(dlopen(caller.dli_fname, RTLD_LAZY | RTLD_NOLOAD), "GOMP_parallel");
    if (!real)
        abort();
    double start = now();
    depth++;
    real(work, data, threads, flags);
    if (--depth > 0 || gettid() != getpid())
        return;
    spin((barrier_factor - 1) * (now() - (start - ended_at < LONGEST_GAP_S ? ended_at : start)));
    ended_at = now();
}
/* NOLINTEND(bugprone-reserved-identifier,cert-dcl37-c,cert-dcl51-cpp,readability-*) */

/* It reads an argument, or the kernel would remember its verdict. Children inherit it. */
static void filter_system_calls(size_t instructions)
{
    static struct sock_filter filter[BPF_MAXINSNS];
    for (size_t i = 0; i + 1 < instructions; i++)
        filter[i] = (struct sock_filter)BPF_STMT(BPF_LD | BPF_W | BPF_ABS,
                                                 offsetof(struct seccomp_data, args));
    filter[instructions - 1] = (struct sock_filter)BPF_STMT(BPF_RET | BPF_K, SECCOMP_RET_ALLOW);
    prctl(PR_SET_NO_NEW_PRIVS, 1, 0, 0, 0);
    prctl(PR_SET_SECCOMP, SECCOMP_MODE_FILTER,
          &(struct sock_fprog){.len = (unsigned short)instructions, .filter = filter});
    unsetenv("DEARER");
}

static double amount_for(const char *service)
{
    const char *text = getenv("DEARER");
    size_t length = strlen(service);
    return text && strncmp(text, service, length) == 0 ? strtod(text + length, NULL) : 0;
}

__attribute__((constructor)) static void plant(void)
{
    allocator_ns = amount_for("allocator=");
    wake_ns = amount_for("wake=");
    barrier_factor = amount_for("barrier=");
    interrupt_factor = amount_for("interrupts=");
    if (interrupt_factor > 1)
        start_interrupts();
    double instructions = amount_for("system-call=");
    if (instructions >= 1 && instructions <= BPF_MAXINSNS)
        filter_system_calls((size_t)instructions);
}
