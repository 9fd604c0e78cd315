/* Every test has a time limit, and none leaves a process behind. Criterion's own limit must be set
 * for each suite, and ends only the test's own process. So the linker puts these functions around
 * Criterion's set-up and tear-down of each test.
 *
 * A test's processes may have left its group, or lost their parent. They are known by a variable
 * that they inherit. */
#include "probes/host/sysfile.h"

#include <fcntl.h>
#include <signal.h>
#include <stdlib.h>
#include <string.h>
#include <time.h>
#include <unistd.h>

enum { USUAL_LIMIT_S = 300 };

static char mark[64];

static void end_if_marked(void *ended, const char *name)
{
    static char variables[1 << 18];
    char path[64];
    pid_t id = (pid_t)strtol(name, NULL, 10);
    snprintf(path, sizeof path, "/proc/%d/environ", (int)id);
    int file = id > 0 && id != getpid() ? open(path, O_RDONLY | O_CLOEXEC) : -1;
    if (file < 0)
        return;
    ssize_t count = read(file, variables, sizeof variables);
    close(file);
    if (count > 0 && memmem(variables, (size_t)count, mark, strlen(mark) + 1))
        *(bool *)ended |= kill(id, SIGKILL) == 0;
}

/* One of them may start another meanwhile. */
static void end_processes(void)
{
    enum { MOST_ROUNDS = 20 };
    bool ended = true;
    for (int round = 0; ended && round < MOST_ROUNDS; round++) {
        ended = false;
        sysfile_list("/proc", end_if_marked, &ended);
    }
}

static void run_out_of_time(int number)
{
    static const char message[] = "This test ran past its time limit.\n";
    end_processes();
    if (write(STDERR_FILENO, message, sizeof message - 1) < 0)
        _exit(EXIT_FAILURE);
    signal(number, SIG_DFL);
    raise(number);
}

/* NOLINTBEGIN(bugprone-reserved-identifier,cert-dcl37-c,cert-dcl51-cpp): the linker's names */
void __real_criterion_internal_test_setup(void);
void __real_criterion_internal_test_teardown(void);
void __wrap_criterion_internal_test_setup(void);
void __wrap_criterion_internal_test_teardown(void);

void __wrap_criterion_internal_test_setup(void)
{
    const char *limit = getenv("TREEPROBE_TEST_LIMIT");
    snprintf(mark, sizeof mark, "STARTED_BY_TEST_%d=%lld", (int)getpid(), (long long)time(NULL));
    putenv(mark);
    sigaction(SIGALRM, &(struct sigaction){.sa_handler = run_out_of_time}, NULL);
    alarm(limit ? (unsigned)strtoul(limit, NULL, 10) : USUAL_LIMIT_S);
    __real_criterion_internal_test_setup();
}

void __wrap_criterion_internal_test_teardown(void)
{
    end_processes();
    __real_criterion_internal_test_teardown();
}
/* NOLINTEND(bugprone-reserved-identifier,cert-dcl37-c,cert-dcl51-cpp) */
