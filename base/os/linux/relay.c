/* The command stays in our process group, so that the terminal, a pipeline and SIGKILL treat it as
 * they would without us. A signal does not say whether it was sent to the group or to one process.
 * So a witness waits beside the command, with all signals blocked: what reached the witness has
 * reached the command too. That also holds where a batch system signals each process in turn. */
#include "base/os/relay.h"

#include "base/os/clock.h"
#include "base/os/descriptor.h"
#include "base/os/linux/signals.h"
#include "base/os/linux/spawn.h"

#include <errno.h>
#include <signal.h>
#include <stdatomic.h>
#include <stdint.h>
#include <string.h>
#include <sys/prctl.h>
#include <sys/socket.h>
#include <sys/wait.h>
#include <unistd.h>

/* How long a sender may take from one process to the next. */
static const double SENDER_LAG_S = 0.03;

typedef uint64_t signal_bits;

static struct {
    pid_t command, witness;
    int line; /* a socket to the witness */
    _Atomic signal_bits waiting;
    signal_bits received;
    bool wants_pause;
    struct sigaction earlier[NSIG];
} relay;

static signal_bits bit_of(int number)
{
    return (signal_bits)1 << (number - 1);
}

static bool is_relayed(int number)
{
    static const int usual[] = {SIGHUP,  SIGINT, SIGQUIT, SIGTERM, SIGUSR1, SIGUSR2, SIGALRM,
                                SIGXCPU, SIGURG, SIGPWR,  SIGTSTP, SIGCONT, SIGWINCH};
    for (size_t i = 0; i < COUNT_OF(usual); i++)
        if (usual[i] == number)
            return true;
    return number >= SIGRTMIN;
}

/* A stop and a continuation cancel each other, as they do in the kernel. */
static void note_signal(int number)
{
    if (number == SIGTSTP || number == SIGCONT)
        relay.waiting &= ~(bit_of(SIGTSTP) | bit_of(SIGCONT));
    relay.waiting |= bit_of(number);
    void (*earlier)(int) = relay.earlier[number].sa_handler;
    if (earlier != SIG_DFL && earlier != SIG_IGN)
        earlier(number);
}

/* It drops our name, so that a kill by that name is not taken for one of the whole group. */
static void be_witness(int line)
{
    sigset_t all;
    sigfillset(&all);
    prctl(PR_SET_NAME, "signal-witness");
    memset(program_invocation_name, ' ', strlen(program_invocation_name));
    while (read(line, &(char){0}, 1) == 1) {
        signal_bits seen = 0;
        for (int number = 0; (number = sigtimedwait(&all, NULL, &(struct timespec){0})) > 0;)
            seen |= bit_of(number);
        descriptor_write(line, &seen, sizeof seen);
    }
}

static bool start_witness(void)
{
    int ends[2];
    if (socketpair(AF_UNIX, SOCK_STREAM | SOCK_CLOEXEC, 0, ends) != 0)
        return false;
    relay.line = ends[0];
    relay.witness = spawn_copy(be_witness, ends[0], ends[1]);
    close(ends[1]);
    return relay.witness != 0;
}

/* A thread that starts from now on does so too, and cannot swallow the news of a child's end. */
static void block_child_signal(void)
{
    sigset_t child_ended;
    sigemptyset(&child_ended);
    sigaddset(&child_ended, SIGCHLD);
    sigprocmask(SIG_BLOCK, &child_ended, NULL);
}

static bool is_stopped(pid_t child)
{
    siginfo_t info = {0};
    return waitid(P_PID, (id_t)child, &info, WSTOPPED | WNOHANG | WNOWAIT) == 0 && info.si_pid != 0;
}

/* The signals that it has had since it was last asked. SIGSTOP to the group stops it too, and it
 * stays so if only we are continued. */
static signal_bits ask_witness(void)
{
    signal_bits seen = 0;
    signal_bits ours = 0;
    descriptor_write(relay.line, "?", 1);
    while (!descriptors_wait(&relay.line, 1, SENDER_LAG_S))
        if (is_stopped(relay.witness) && kill(relay.witness, SIGCONT) == 0)
            ours = bit_of(SIGCONT);
    descriptor_read_some(relay.line, &seen, sizeof seen);
    return seen & ~ours;
}

/* An ignored signal is passed on too, since the command may have set a handler for it. */
bool relay_open(struct error *error)
{
    const struct sigaction noting = {.sa_handler = note_signal, .sa_flags = SA_RESTART};
    relay.line = NO_DESCRIPTOR;
    relay.waiting = 0;
    relay.received = 0;
    relay.wants_pause = false;
    for (int number = 1; number < NSIG; number++)
        if (is_relayed(number) && sigaction(number, NULL, &relay.earlier[number]) == 0)
            sigaction(number, &noting, NULL);
    block_child_signal();
    return start_witness() ||
           FAIL(error, ERROR_UNAVAILABLE, "cannot start a process: %s", strerror(errno));
}

int relay_helper(void)
{
    return relay.witness;
}

/* What the group got so far came too early for the command. */
void relay_begin(int command)
{
    relay.command = command;
    if (relay.waiting)
        ask_witness();
}

/* A command that has made a group of its own would, without us, have led ours. */
static void deliver(int number, bool was_for_group)
{
    pid_t group = getpgid(relay.command);
    if (was_for_group && group == getpgrp())
        return;
    kill(was_for_group && group == relay.command ? -group : relay.command, number);
}

static void pass_on_waiting(void)
{
    signal_bits ours = 0;
    signal_bits of_group = 0;
    clock_pause(SENDER_LAG_S);
    for (signal_bits more = 0; (more = atomic_exchange(&relay.waiting, 0));) {
        if (more & (bit_of(SIGTSTP) | bit_of(SIGCONT))) {
            relay.wants_pause = more & bit_of(SIGTSTP);
            ours &= ~(bit_of(SIGTSTP) | bit_of(SIGCONT));
        }
        ours |= more;
        of_group |= ask_witness();
    }
    relay.received |= ours;
    for (int number = 1; number < NSIG; number++)
        if (ours & bit_of(number))
            deliver(number, of_group & bit_of(number));
}

/* The shell waits for us, so only our own stop gives it the terminal back. */
static void pause_with_command(void)
{
    struct sigaction noting;
    relay.wants_pause = false;
    sigaction(SIGTSTP, &(struct sigaction){.sa_handler = SIG_DFL}, &noting);
    raise(SIGTSTP);
    sigaction(SIGTSTP, &noting, NULL);
}

void relay_pass_on(void)
{
    if (relay.waiting)
        pass_on_waiting();
    if (relay.wants_pause && !relay.waiting && is_stopped(relay.command))
        pause_with_command();
}

/* A batch system's warning may come after the command has ended, and must not cost the result. */
void relay_close(struct process_status ending)
{
    for (int number = 1; number < NSIG; number++) {
        if (number == SIGUSR1 || number == SIGUSR2)
            signal(number, SIG_IGN);
        else if (is_relayed(number))
            sigaction(number, &relay.earlier[number], NULL);
    }
    if (ending.ending == PROCESS_KILLED && (relay.received | relay.waiting) & bit_of(ending.code))
        signals_note_stop(ending.code);
    descriptor_close(&relay.line);
    if (relay.witness && !process_has_ended(relay.witness))
        kill(relay.witness, SIGKILL);
    if (relay.witness)
        process_wait(relay.witness);
    relay.witness = 0;
}
