/* Killed workers, under saved /proc and /sys trees. */
#include "bench/supervisor/shortage.h"
#include "tests/support/shell.h"

#include <signal.h>

TestSuite(shortage, .init = scratch_enter, .fini = scratch_leave);

static struct status after_kill(int signal_number, double kills_before)
{
    struct status crash = {.outcome = OUTCOME_CRASHED, .phase = {.kind = PHASE_BOOST}};
    struct process_status ending = {.ending = PROCESS_KILLED, .code = signal_number};
    return shortage_recognise(".", crash, ending, kills_before);
}

Test(shortage, a_kill_that_the_cgroup_counted_names_its_limit)
{
    write_file("proc/self/cgroup", "0::/pod/app\n");
    write_file("proc/self/mountinfo", "30 25 0:26 / /cgroup rw - cgroup2 cgroup2 rw\n");
    write_file("cgroup/pod/memory.max", "209715200\n");
    write_file("cgroup/pod/memory.events", "oom 9\noom_kill 9\n");
    write_file("cgroup/pod/app/memory.events", "oom 0\noom_kill 3\n");
    struct status status = after_kill(SIGKILL, 2);
    cr_assert(status.is_shortage && status.outcome == OUTCOME_SKIPPED);
    EXPECT_IN(status.reason, "the cgroup's memory limit is 200 MiB");
    cr_expect_eq(after_kill(SIGKILL, 3).outcome, OUTCOME_CRASHED, "somebody else killed it");
    cr_expect_eq(after_kill(SIGSEGV, 2).outcome, OUTCOME_CRASHED);
}

Test(shortage, version_1_counts_kills_in_another_file)
{
    write_file("proc/self/cgroup", "3:memory:/\n");
    write_file("proc/self/mountinfo", "32 25 0:28 / /cgroup ro - cgroup cgroup rw,memory\n");
    write_file("cgroup/memory.limit_in_bytes", "209715200\n");
    write_file("cgroup/memory.oom_control", "oom_kill_disable 0\nunder_oom 0\noom_kill 1\n");
    cr_expect(after_kill(SIGKILL, 0).is_shortage);
    cr_expect(!after_kill(SIGKILL, 1).is_shortage);
}

Test(shortage, without_a_cgroup_the_machine_counts_them)
{
    write_file("proc/vmstat", "pgfault 7\noom_kill 1\n");
    write_file("proc/meminfo", "MemAvailable: 1048576 kB\n");
    EXPECT_IN(after_kill(SIGKILL, 0).reason, "1 GiB of available memory");
}
