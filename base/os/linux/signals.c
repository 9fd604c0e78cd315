/* The signals that this process handles. */
#include "base/os/linux/signals.h"

#include "base/os/process.h"
#include "base/os/self.h"

#include <fcntl.h>
#include <signal.h>
#include <sys/prctl.h>
#include <unistd.h>

static volatile sig_atomic_t stop_signal, resumptions;
static sigset_t ignored_at_start, blocked_at_start;

void signals_note_stop(int number)
{
    stop_signal = number;
}

static void note_resumption(int number)
{
    (void)number;
    resumptions++;
}

static void handle(int number, void (*handler)(int))
{
    sigaction(number, &(struct sigaction){.sa_handler = handler, .sa_flags = SA_RESTART}, NULL);
}

static void remember_signals(void)
{
    sigprocmask(SIG_BLOCK, NULL, &blocked_at_start);
    for (int number = 1; number < NSIG; number++) {
        struct sigaction action;
        if (sigaction(number, NULL, &action) == 0 && action.sa_handler == SIG_IGN)
            sigaddset(&ignored_at_start, number);
    }
}

void signals_restore(void)
{
    for (int number = 1; number < NSIG; number++)
        handle(number, sigismember(&ignored_at_start, number) == 1 ? SIG_IGN : SIG_DFL);
    sigprocmask(SIG_SETMASK, &blocked_at_start, NULL);
}

void self_prepare(void)
{
    remember_signals();
    for (int stream = STDIN_FILENO; stream <= STDERR_FILENO; stream++)
        if (fcntl(stream, F_GETFD) < 0)
            open("/dev/null", O_RDWR); /* it gets the lowest free number, which is this one */
    handle(SIGPIPE, SIG_IGN);
    handle(SIGXFSZ, SIG_IGN);
    handle(SIGCHLD, SIG_DFL); /* were it ignored, no exit status could be read */
    handle(SIGCONT, note_resumption);
}

void self_catch_stop_requests(void)
{
    static const int requests[] = {SIGINT, SIGTERM, SIGHUP};
    for (size_t i = 0; i < COUNT_OF(requests); i++) {
        struct sigaction before;
        sigaction(requests[i], NULL, &before);
        if (before.sa_handler != SIG_IGN) /* as under nohup */
            handle(requests[i], signals_note_stop);
    }
}

bool self_is_asked_to_stop(void)
{
    return stop_signal != 0;
}

int self_adopt_ending(const struct process_status *ending)
{
    enum { SHELLS_SIGNAL_BASE = 128 };
    stop_signal = ending->ending == PROCESS_KILLED ? ending->code : 0;
    return stop_signal ? SHELLS_SIGNAL_BASE + stop_signal : ending->code;
}

/* A core file of ours would replace that of the command whose crash we repeat. */
void self_obey_stop_request(void)
{
    if (!stop_signal)
        return;
    prctl(PR_SET_DUMPABLE, 0);
    handle(stop_signal, SIG_DFL);
    raise(stop_signal);
}

unsigned self_resumption_count(void)
{
    return (unsigned)resumptions;
}
