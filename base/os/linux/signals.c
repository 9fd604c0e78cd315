/* The signals that this process handles. */
#include "base/os/self.h"

#include <fcntl.h>
#include <signal.h>
#include <unistd.h>

static volatile sig_atomic_t stop_signal, resumptions;

static void note_stop(int number)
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

void self_prepare(void)
{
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
            handle(requests[i], note_stop);
    }
}

bool self_is_asked_to_stop(void)
{
    return stop_signal != 0;
}

void self_pass_on_stop_request(int child)
{
    bool came_from_terminal = stop_signal == SIGINT && tcgetpgrp(STDIN_FILENO) == getpgrp();
    if (!came_from_terminal)
        kill(child, stop_signal);
}

void self_obey_stop_request(void)
{
    if (!stop_signal)
        return;
    handle(stop_signal, SIG_DFL);
    raise(stop_signal);
}

unsigned self_resumption_count(void)
{
    return (unsigned)resumptions;
}
