#include "bench/run/supervisor.h"

#include "base/os/clock.h"
#include "base/text.h"
#include "base/units.h"
#include "bench/run/inbox.h"
#include "bench/run/spawn.h"

#include <poll.h>
#include <signal.h>
#include <string.h>
#include <sys/wait.h>
#include <unistd.h>

enum { TICK_MS = 200, EXIT_POLL_MS = 1, MAX_READS_AT_ONCE = 64 };

static volatile sig_atomic_t stop_signal;

static void note_signal(int number)
{
    stop_signal = number;
}

void supervisor_catch_signals(void)
{
    static const int stopping[] = {SIGINT, SIGTERM, SIGHUP};
    for (size_t i = 0; i < COUNT_OF(stopping); i++) {
        struct sigaction before;
        sigaction(stopping[i], NULL, &before);
        if (before.sa_handler != SIG_IGN) /* as under nohup */
            sigaction(stopping[i],
                      &(struct sigaction){.sa_handler = note_signal, .sa_flags = SA_RESTART}, NULL);
    }
    signal(SIGCHLD, SIG_DFL); /* were it ignored, no exit status could be read */
}

int supervisor_stop_signal(void)
{
    return stop_signal;
}

/* Returns whether anything came. At the pipe's end the descriptor is closed and set to -1. */
static bool drain(int *pipe, struct inbox *inbox, void (*add)(struct inbox *, const char *, size_t))
{
    char bytes[1 << 16];
    unsigned reads = 0;
    for (ssize_t got = 0; *pipe >= 0 && reads < MAX_READS_AT_ONCE &&
                          (got = read(*pipe, bytes, sizeof bytes)) >= 0;) {
        if (got == 0) {
            close(*pipe);
            *pipe = -1;
            break;
        }
        add(inbox, bytes, (size_t)got);
        reads++;
    }
    return reads > 0;
}

/* It is not reaped yet, so that its id still names its process group. */
static bool has_ended(const struct child *child)
{
    siginfo_t info = {0};
    return waitid(P_PID, (id_t)child->id, &info, WEXITED | WNOHANG | WNOWAIT) != 0 ||
           info.si_pid != 0;
}

/* Returns false if the worker went silent for too long. */
static bool attend(struct child *child, const struct supervision *supervision, struct inbox *inbox)
{
    double last_heard = clock_seconds();
    for (bool ended = false; !ended && !stop_signal;) {
        struct pollfd pipes[] = {{child->messages, POLLIN, 0}, {child->log, POLLIN, 0}};
        poll(pipes, COUNT_OF(pipes), child->messages < 0 ? EXIT_POLL_MS : TICK_MS);
        ended = has_ended(child);
        drain(&child->log, inbox, inbox_add_log);
        if (drain(&child->messages, inbox, inbox_add_messages))
            last_heard = clock_seconds();
        if (!ended && clock_seconds() - last_heard > supervision->timeout_s)
            return false;
        if (supervision->tick)
            supervision->tick(supervision->context);
    }
    return true;
}

const char *supervisor_describe_signal(int number)
{
    return text_format("it died of signal %d (%s)%s", number, strsignal(number),
                       number == SIGKILL ? ", which is what the kernel sends when memory runs out"
                                         : "");
}

static struct status judge_ending(const struct inbox *inbox, int status)
{
    const struct message *last = &inbox->last;
    const char *phase = text_or(inbox->phase, "process start");
    bool failed = inbox->replied && last->failure;
    if (failed && last->failure_kind == ERROR_FAILED)
        return (struct status){OUTCOME_ERROR, last->failure, inbox->last_working_phase, NULL};
    if (failed && last->failure_kind == ERROR_WRONG)
        return (struct status){OUTCOME_WRONG, last->failure, NULL, NULL};
    if (WIFSIGNALED(status))
        return (struct status){OUTCOME_CRASHED, supervisor_describe_signal(WTERMSIG(status)), phase,
                               NULL};
    if (WEXITSTATUS(status) != 0 || !inbox->replied)
        return (struct status){
            OUTCOME_CRASHED,
            inbox->garbled ? "something wrote over its messages"
                           : text_format("it exited early with code %d", WEXITSTATUS(status)),
            phase, NULL};
    return failed ? (struct status){OUTCOME_SKIPPED, last->failure, NULL, NULL}
                  : (struct status){0};
}

bool supervise(const struct job *job, const struct supervision *supervision, struct report *report,
               struct error *error)
{
    *report = (struct report){0};
    result_init(&report->reply);
    struct child child;
    struct inbox inbox = {0};
    if (!stop_signal && spawn_worker(job, supervision, &child, error)) {
        bool in_time = attend(&child, supervision, &inbox);
        report->status = judge_ending(&inbox, spawn_end(&child));
        if (!in_time)
            report->status = (struct status){
                OUTCOME_TIMED_OUT,
                text_format("it made no progress for %s", show_seconds(supervision->timeout_s)),
                text_or(inbox.phase, "process start"), NULL};
    }
    if (report->status.outcome > OUTCOME_SKIPPED && inbox.log_length)
        report->status.log = text_copy(inbox.log);
    if (inbox.replied) {
        if (inbox.last.failure_kind == ERROR_USAGE)
            error_set(error, ERROR_USAGE, "%s", text_or(inbox.last.failure, "bad input"));
        report->reply = inbox.last.reply;
        inbox.replied = false;
    }
    inbox_free(&inbox);
    return (!stop_signal || FAIL(error, ERROR_UNAVAILABLE, "stopped by a signal")) &&
           error->kind == ERROR_NONE;
}
