/* The child processes of the user's function are theirs. */
#include "tests/support/shell.h"

/* An interpreter cannot load the worker's library when that has a sanitizer. */
#ifndef __SANITIZE_ADDRESS__

#define LEAK "treeprobe leak --call jobs.py:"

TestSuite(leak_children, .init = scratch_enter, .fini = scratch_leave);

static void write_jobs(void)
{
    write_file("jobs.py", "import ctypes, multiprocessing, os\n"
                          "kept, pools = [], []\n"
                          "def keep(): kept.append(b'x' * 50_000)\n"
                          "def drop(): b'x' * 50_000\n"
                          "def lose(): ctypes.CDLL(None).strdup(b'x' * 50_000)\n"
                          "def run(work):\n"
                          "    if not pools:\n"
                          "        context = multiprocessing.get_context(os.getenv('START'))\n"
                          "        pools.append(context.Pool(1))\n"
                          "    pools[0].apply(work)\n"
                          "def keeps(): run(keep)\n"
                          "def drops(): run(drop)\n"
                          "def loses(): run(lose)\n"
                          "def forks(): os.fork() or os._exit(0)\n");
}

Test(leak_children, a_list_that_grows_in_a_pool_is_found_with_its_line)
{
    write_jobs();
    static const char *const starts[] = {"fork", "spawn", "forkserver"};
    for (size_t i = 0; i < COUNT_OF(starts); i++) {
        const struct result *result = measure(1, "START=%s " LEAK "keeps --cycles 800", starts[i]);
        cr_expect_eq(result->leaks.items->resource, RESOURCE_CHILD_MEMORY);
        cr_expect_float_eq(result->leaks.items->bytes_per_cycle, 50000, 2500);
        expect_finding(result, "leak", SEVERITY_FAULT,
                       "`kept` frees the memory, which your code keeps at jobs.py:3");
    }
}

Test(leak_children, native_memory_needs_more_calls_and_accuses_nobody)
{
    write_jobs();
    cr_expect_eq(measure(3, LEAK "loses --cycles 128")->leaks.items->verdict, GROWTH_INCONCLUSIVE);
    const struct result *result = measure(1, LEAK "loses --cycles 300");
    cr_expect_eq(result->leaks.items->culprit, CULPRIT_UNKNOWN);
    expect_finding(result, "leak", SEVERITY_FAULT, "without child processes");
}

Test(leak_children, a_clean_answer_says_what_it_saw_of_them)
{
    write_jobs();
    const char *answer = shell(LEAK "drops --cycles 2000").out;
    EXPECT_IN(answer, "None in 2000 calls, with its child processes.");
    EXPECT_IN(answer, "the files, threads and GPU memory of its child processes");
}

Test(leak_children, those_that_nobody_waits_for_are_a_leak)
{
    write_jobs();
    const struct leak *leak = measure(1, LEAK "forks --cycles 64")->leaks.items;
    cr_expect_eq(leak->resource, RESOURCE_CHILDREN);
    cr_expect_str_eq(leak->recordings.items->origins.items->python_line, "jobs.py:14");
}

#endif
