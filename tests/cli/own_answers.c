/* ab, check and bisect compare the answers of the user's function or command. */
#include "tests/support/shell.h"

#include <stdlib.h>

/* So high a threshold leaves the verdict to the answers. */
#define BRIEFLY " --threshold 9000 --duration 0.1"
#define AB "treeprobe ab --b V=1 --repeats 3" BRIEFLY
#define CHECK "treeprobe check --store s --quick --parts bench --repeats 2" BRIEFLY

static void set_up(void)
{
    scratch_enter();
    write_file("work.py",
               "import os, random\nV = int(os.getenv('V', 0))\n"
               "def changed(): return {'auc': .9, 'p': [.1, .4 + V / 4, .9, float('nan') if V else .2]}\n"
               "def rounded(): return [.1 + V * 1e-12, 'a']\n"
               "def near(): return .9 + V / 100\n"
               "def reshaped(): return [.1] * (3 + V)\n"
               "def lost(): return None if V else [1, 2]\n"
               "def renamed(): return ['a', 'b', 'c' * (1 + V)]\n"
               "def large(): return [2**60 + V]\n"
               "def nothing(): pass\n"
               "def partly(): return 1, object()\n"
               "def seedless(): return [random.random() for _ in range(99)]\n"
               "def shifted(): return [random.random() + 9 * V for _ in range(99)]\n"
               "def stepped(): return [1, 1, 2, 3, 3][V]\n");
}

TestSuite(own_answers, .init = set_up, .fini = scratch_leave);

Test(own_answers, printed_text_is_a_warning_without_its_times)
{
    write_file("job.sh", "echo \"pid $$ took 1$V s at 10:1$V:00\"; mktemp -u\n"
                         "echo \"mean 0.12345678$V, id $$, score 0.9$W\"; echo \"done$X\"");
    const struct result *result = measure(0, AB " --a V=0 -- sh job.sh");
    cr_expect(!finding_of(result, "other-answer"), "%s", all_findings(result));
    cr_expect_eq(result->answers.verdict, ANSWERS_NOT_COMPARED);
    EXPECT_IN(result->answers.not_tested, "only printed text was compared");
    result = measure(0, "treeprobe ab --b 'W=5 X=!' --repeats 3" BRIEFLY " -- sh job.sh");
    expect_finding(result, "other-answer", SEVERITY_WARNING, "score 0.95\"");
    result = measure(0, AB " -- sh -c 'test -z $V || echo careful >&2; echo 1'");
    expect_finding(result, "other-answer", SEVERITY_WARNING, "Only side B prints \"careful\"");
}

Test(own_answers, a_file_is_compared_only_if_the_run_wrote_it)
{
    const struct result *result = measure(1, AB " --answer o.bin -- sh -c 'echo a$V >o.bin'");
    expect_finding(result, "other-answer", SEVERITY_FAULT, "o.bin changed: it has other bytes");
    result = measure(0, AB " --answer o.bin -- sh -c 'echo a >o.bin'");
    cr_expect_eq(result->answers.verdict, ANSWERS_SAME);
    result = measure(1, AB " --answer o.bin -- sh -c 'test $V || echo a >o.bin'");
    expect_finding(result, "other-answer", SEVERITY_FAULT, "it is gone");
    result = measure(3, AB " --answer o.bin -- true");
    EXPECT_IN(result->answers.not_tested, "o.bin, which the command did not write");
    cr_expect_str_eq(shell("cat o.bin").out, "a\n");
}

Test(own_answers, bad_flags_are_refused)
{
    static const char *const cases[][2] = {{"--tolerance 5 -- true", "such as 0.05 or 5%"},
                                           {"--tolerance -1 -- true", "is not any"},
                                           {"--tolerance nan -- true", "is not any"},
                                           {"--answer . -- true", "is not a file"},
                                           {"--answer a.json -o a.json -- true", "would replace"},
                                           {"--answer a --call work.py:lost", "is for a command"}};
    for (size_t i = 0; i < COUNT_OF(cases); i++) {
        struct outcome_of_run run = shell(AB " %s", cases[i][0]);
        cr_expect_eq(run.code, 2, "%s", cases[i][0]);
        EXPECT_IN(run.err, cases[i][1]);
    }
}

/* An interpreter cannot load the worker's library when that has a sanitizer. */
#ifndef __SANITIZE_ADDRESS__

Test(own_answers, a_changed_value_is_a_fault_with_its_size)
{
    static const char *const cases[][2] = {
        {"changed", "['p'] of the returned value changed: 2 of 4 values differ, by up to 0.25 (from "
                    "0.4 to 0.65); 1 became NaN"},
        {"reshaped", "its shape went from 3 to 4"},
        {"lost", "it is gone"},
        {"renamed", "1 of 3 texts differ"},
        {"large", "digits that float64 cannot hold"},
        {"shifted", "well beyond what differs from run to run"}};
    for (size_t i = 0; i < COUNT_OF(cases); i++)
        expect_finding(measure(1, AB " --quick --call work.py:%s", cases[i][0]), "other-answer",
                       SEVERITY_FAULT, cases[i][1]);
}

Test(own_answers, the_headline_claims_only_what_was_compared)
{
    static const char *const cases[][3] = {
        {"work.py:rounded", "It gives the same answers.", "equal but for rounding"},
        {"work.py:nothing", "Its answers were not compared.", "the function returns nothing"},
        {"work.py:partly", "that could be compared are equal", "[1] of the returned value (object)"},
        {"work.py:seedless", "Its answers vary from run to run.", "warning [unrepeatable]"},
        {"work.py:changed --tolerance any", "Its answers were not compared.", "--tolerance is any"},
        {"work.py:near --tolerance 2%", "It gives the same", "within the tolerance"},
        {"work.py:reshaped --a '--call work.py:lost'", "give different answers", "from 2 to 4"}};
    for (size_t i = 0; i < COUNT_OF(cases); i++) {
        struct outcome_of_run run =
            shell("mkdir -p tmp; TMPDIR=$PWD/tmp " AB " --quick --call %s && rmdir tmp", cases[i][0]);
        cr_expect_eq(run.code, 0, "%s\n%s", cases[i][0], run.out);
        EXPECT_IN(run.out, cases[i][1]);
        EXPECT_IN(run.out, cases[i][2]);
        cr_expect_eq(has_words(run.out, "the same answers"), has_words(cases[i][1], "the same"));
    }
}

Test(own_answers, a_baseline_keeps_its_answers)
{
    cr_expect_eq(measure(0, CHECK " --call work.py:changed")->answers.verdict, ANSWERS_RECORDED);
    const char *again = "treeprobe check --store s" BRIEFLY;
    cr_expect_eq(measure(0, "%s", again)->answers.verdict, ANSWERS_SAME);
    expect_finding(measure(1, "V=1 %s", again), "other-answer", SEVERITY_FAULT, "check --accept");
    measure(0, "V=1 %s --accept", again);
    cr_expect_eq(measure(0, "V=1 %s", again)->answers.verdict, ANSWERS_SAME);
    cr_expect_str_eq(shell("ls s | grep -c baseline.answers").out, "1\n");

    shell("rm s/baseline.answers.*/*/*.bin");
    EXPECT_IN(measure(0, "%s", again)->answers.not_tested, "its values cannot be read");
    shell("for f in s/baseline.answers.*/*/*.jsonl; do echo '{\"role' >>$f; done");
    EXPECT_IN(measure(0, "%s", again)->answers.not_tested, "baseline is missing or damaged");
    shell("sed -i 's/\"answers\":/\"unknown\":/' s/baseline.json");
    EXPECT_IN(measure(0, "%s", again)->answers.not_tested, "the baseline has no answers");
}

Test(own_answers, bisect_finds_the_first_step_with_the_newest_answer)
{
    const struct result *result =
        measure(1, "treeprobe bisect --step V=0 --step V=1 --step V=2 --step V=3 --step V=4 "
                   "-- bench --call work.py:stepped" BRIEFLY);
    cr_expect_str_eq(result->bisect.first_bad, "V=3");
    expect_finding(result, "first-bad", SEVERITY_FAULT, "it went from 1 to 3");
    EXPECT_IN(result->bisect.steps.items[1].detail, "not those of the newest step");
}

#endif
