/* How child processes end. */
#include "base/os/clock.h"
#include "base/os/process.h"
#include "base/text.h"

#include <errno.h>
#include <math.h>
#include <signal.h>
#include <string.h>
#include <sys/prctl.h>
#include <sys/resource.h>
#include <sys/wait.h>
#include <time.h>

/* A process that is stuck inside a driver is left behind after so long. */
static const double KILL_TIMEOUT_S = 5;

static double seconds_of(struct timeval time)
{
    return (double)time.tv_sec + 1e-6 * (double)time.tv_usec;
}

/* Gives the id of the child that has ended, or else 0. */
static int collect(pid_t wanted, int options, struct process_status *status)
{
    int word = 0;
    struct rusage used = {0};
    pid_t id = 0;
    do
        id = wait4(wanted, &word, options, &used);
    while (id < 0 && errno == EINTR);
    *status = (struct process_status){.ending = PROCESS_STUCK};
    if (id <= 0)
        return 0;
    *status = (struct process_status){
        .ending = WIFSIGNALED(word) ? PROCESS_KILLED : PROCESS_EXITED,
        .code = WIFSIGNALED(word) ? WTERMSIG(word) : WEXITSTATUS(word),
        .user_s = seconds_of(used.ru_utime),
        .system_s = seconds_of(used.ru_stime),
        .peak_bytes = 1024 * (double)used.ru_maxrss,
    };
    return id;
}

struct process_status process_wait(int id)
{
    struct process_status status;
    collect(id, 0, &status);
    return status;
}

void process_await_end(int id)
{
    while (waitid(P_PID, (id_t)id, &(siginfo_t){0}, WEXITED | WNOWAIT) != 0 && errno == EINTR)
        continue;
}

/* It is not collected here, so that its id still names its process group. */
bool process_has_ended(int id)
{
    siginfo_t info = {0};
    return waitid(P_PID, (id_t)id, &info, WEXITED | WNOHANG | WNOWAIT) != 0 || info.si_pid != 0;
}

bool process_was_resumed(int id)
{
    siginfo_t info = {0};
    return waitid(P_PID, (id_t)id, &info, WCONTINUED | WNOHANG) == 0 && info.si_pid != 0;
}

void process_pause(int id)
{
    kill(-id, SIGSTOP);
}

void process_resume(int id)
{
    kill(-id, SIGCONT);
    process_was_resumed(id);
}

/* Its helpers come to us if we adopt orphans. Collecting them makes their CPU time count as ours,
 * and not as that of other programs. */
struct process_status process_end(int id)
{
    kill(-id, SIGKILL);
    struct process_status status;
    double deadline = clock_seconds() + KILL_TIMEOUT_S;
    while (!collect(id, WNOHANG, &status) && clock_seconds() < deadline)
        clock_pause(0.001);
    for (pid_t helper = 0; helper >= 0 && clock_seconds() < deadline;) {
        helper = waitpid(-id, NULL, WNOHANG);
        if (helper == 0)
            clock_pause(0.001);
    }
    return status;
}

bool process_succeeded(struct process_status status)
{
    return status.ending == PROCESS_EXITED && status.code == 0;
}

bool process_may_lack_memory(struct process_status status)
{
    return status.ending == PROCESS_KILLED && status.code == SIGKILL;
}

const char *process_describe(struct process_status status)
{
    if (status.ending == PROCESS_STUCK)
        return "it did not end even when it was killed";
    if (status.ending == PROCESS_EXITED)
        return text_format("it exited with code %d", status.code);
    const char *hint = process_may_lack_memory(status)
                           ? ", which is what the kernel sends when memory runs out"
                           : "";
    return text_format("it died of signal %d (%s)%s", status.code, strsignal(status.code), hint);
}

void process_adopt_orphans(void)
{
    prctl(PR_SET_CHILD_SUBREAPER, 1);
}

/* The signal is held back meanwhile, so that an ending just after the first look is not missed. */
int process_wait_for_any(double seconds, struct process_status *status)
{
    sigset_t child_ended;
    sigemptyset(&child_ended);
    sigaddset(&child_ended, SIGCHLD);
    sigprocmask(SIG_BLOCK, &child_ended, NULL);
    int id = collect(-1, WNOHANG, status);
    if (!id && seconds > 0) {
        struct timespec timeout = {.tv_nsec = (long)(1e9 * fmin(seconds, 0.5))};
        sigtimedwait(&child_ended, NULL, &timeout);
        id = collect(-1, WNOHANG, status);
    }
    sigprocmask(SIG_UNBLOCK, &child_ended, NULL);
    return id;
}
