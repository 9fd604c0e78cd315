/* A watched command gets each signal once, and treeprobe ends as the command did. */
#include "tests/support/shell.h"

TestSuite(watch_signals, .init = scratch_enter, .fini = scratch_leave);

static void expect_signals(const char *way, const char *names)
{
    struct outcome_of_run run = shell("python3 $SOURCE/tests/cli/watch_signals.py %s", way);
    cr_expect_str_eq(run.out, text_format("%s 42\n", names), "%s%s", run.out, run.err);
}

static const char ALL[] = "INT TERM HUP QUIT USR1 USR2 CONT";

Test(watch_signals, those_for_treeprobe_alone_are_passed_on)
{
    expect_signals("alone", ALL);
}

Test(watch_signals, those_for_the_group_arrive_once)
{
    expect_signals("group", ALL);
}

Test(watch_signals, those_for_the_group_follow_a_command_that_has_left_it)
{
    expect_signals("own-group", ALL);
}

Test(watch_signals, those_of_the_terminal_arrive_once)
{
    expect_signals("terminal", "INT QUIT INT");
}

Test(watch_signals, treeprobe_stops_and_continues_with_the_command)
{
    expect_signals("pause", "CONT CONT");
}

Test(watch_signals, the_command_inherits_what_was_ignored_or_blocked)
{
    const char *start = "env --ignore-signal=HUP,PIPE,CHLD,USR1,CONT --block-signal=USR2";
    const char *show = "grep -E '^Sig(Ign|Blk)' /proc/self/status";
    const char *usual = "head -n 4 | cut -c 1-7,18-"; /* the C library keeps some later ones */
    const char *alone = shell("%s %s | %s", start, show, usual).out;
    const char *watched =
        shell("%s treeprobe watch --repeats 2 -- %s | %s", start, show, usual).out;
    EXPECT_IN(alone, "SigIgn");
    cr_expect(text_starts_with(watched, text_format("%s%s", alone, alone)), "%s", watched);
}

Test(watch_signals, treeprobe_dies_of_the_signal_that_killed_the_command)
{
    write_file("parent.py",
               "import subprocess, sys\nprint(subprocess.run(sys.argv[1:]).returncode)\n");
    const char *out = shell("python3 parent.py treeprobe watch -- sh -c 'kill -SEGV $$'").out;
    EXPECT_IN(out, "command-failed");
    EXPECT_IN(out, "\n-11\n");
    cr_expect_eq(shell("treeprobe watch --git-bisect -- sh -c 'kill -SEGV $$'").code, 1);
}
