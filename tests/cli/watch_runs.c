/* What each run of a command is given, and what is counted for it. */
#include "tests/support/shell.h"

TestSuite(watch_runs, .init = scratch_enter, .fini = scratch_leave);

static const char TWO_PAIRS[] = "treeprobe ab --b X=1 --repeats 2 --duration 0.1";

static void expect_whole_inputs(const char *command_line)
{
    shell("seq 200000 >in; rm -f sums; %s -- sh -c 'cksum >>sums'", command_line);
    cr_expect_str_eq(shell("sort -u sums").out, shell("cksum <in").out, "%s", command_line);
    cr_expect_eq(shell("test $(wc -l <sums) -ge 2").code, 0, "%s", command_line);
}

Test(watch_runs, each_run_gets_the_whole_input)
{
    expect_whole_inputs(text_format("<in %s", TWO_PAIRS));
    expect_whole_inputs(text_format("(head -n 5 in; sleep 1; tail -n +6 in) | %s", TWO_PAIRS));
    expect_whole_inputs("<in treeprobe watch --repeats 2");
    expect_whole_inputs("cat in | treeprobe watch --repeats 2");
    expect_whole_inputs("cat in | treeprobe bisect --step X=1 --step X=2 -- ab --duration 0.1");
}

Test(watch_runs, a_pipe_that_never_ends_holds_nothing_up)
{
    shell("mkfifo silent; %s -- sh -c 'echo a >>runs' <>silent", TWO_PAIRS);
    shell("yes b | %s -- sh -c 'head -n 1 >>runs'", TWO_PAIRS);
    EXPECT_IN(shell("cat runs").out, "a\na\na\na\nb\nb\nb\nb\n");
}

Test(watch_runs, only_the_end_of_hidden_output_is_kept)
{
    write_file("job.sh", "head -c 300000000 /dev/zero\n"
                         "stat -L -c %s /proc/$$/fd/1 >held\n"
                         "awk '/VmHWM/ {print $2 * 1024}' /proc/$PPID/status >>held\n"
                         "echo last words; test -z \"$X\"\n");
    EXPECT_IN(shell("%s --all -- sh job.sh", TWO_PAIRS).out, "last words");
    cr_expect_str_eq(shell("awk '{print $1 < 1e8}' held").out, "1\n1\n");
}

static double peak_with_workers(int workers)
{
    write_file("job.py", "import os, sys, time\nshared = b'x' * 100_000_000\n"
                         "for _ in range(int(sys.argv[1])):\n"
                         "    if os.fork() == 0:\n"
                         "        own = b'y' * 30_000_000\n"
                         "        time.sleep(1.5)\n        os._exit(0)\n"
                         "for _ in range(int(sys.argv[1])):\n    os.wait()\n");
    const struct result *result =
        measure(0, "sh -c 'treeprobe watch \"$0\" python3 job.py %d'", workers);
    return result->cases.items[0].samples.items[0].peak_memory_bytes;
}

Test(watch_runs, shared_pages_count_once_and_each_worker_s_own_count_too)
{
    double added = peak_with_workers(4) - peak_with_workers(1);
    cr_expect_float_eq(added, 90e6, 15e6, "%g", added);
}
