/* What a result says of a watched command's line. */
#include "reports/result/command_line.h"
#include "tests/support/shell.h"

TestSuite(command_line, .init = scratch_enter, .fini = scratch_leave);

Test(command_line, only_programs_options_and_short_numbers_are_shown)
{
    static const struct {
        const char *words[8], *line;
    } cases[] = {
        {{"job", "--token=x", "https://u:pw@host/"}, "job --token=*** ***"},
        {{"job", "--token", "x", "-px", "-p", "1234", "-j8"}, "job --token *** *** -p *** ***"},
        {{"env", "KEY=x", "python3", "-m", "a.fit", "-m", "x"}, "env *** python3 -m a.fit -m ***"},
        {{"sh", "-c", "KEY=x python a.py"}, "sh -c ***"},
        {{"uv", "run", "src/a.py", "https://u:pw@host/a.py", "0.05"}, "uv run src/a.py *** 0.05"},
    };
    for (size_t i = 0; i < COUNT_OF(cases); i++) {
        struct case_spec spec = {0};
        command_line_record(&spec, cases[i].words);
        cr_expect_str_eq(spec.command_line, cases[i].line);
    }
}

Test(command_line, no_output_has_a_value)
{
    static const char *const commands[] = {"watch", "ab --b V=1"};
    for (size_t i = 0; i < COUNT_OF(commands); i++) {
        struct outcome_of_run run =
            shell("treeprobe %s -o r.json -- false --token=hunter2 https://u:hunter2@host/ 2>&1; "
                  "cat r.json; treeprobe report r.json --format html",
                  commands[i]);
        EXPECT_IN(run.out, "\"command/false --token=*** ***/hash=");
        cr_expect_not(text_has(run.out, "hunter2"), "%s", commands[i]);
    }
}

static bool are_paired(const char *before, const char *after)
{
    return text_has(shell("treeprobe compare %s %s --json", before, after).out, "\"id_after\"");
}

Test(command_line, the_same_command_pairs_up_and_another_does_not)
{
    shell("for name in a b; do treeprobe watch -o $name.json -- true --key=one 'x y'; done;"
          "treeprobe watch -o other.json -- true --key=two 'x y';"
          "sed \"s/python tuning_loop.py/true '--key=one' 'x y'/\" "
          "$SOURCE/tests/fixtures/0.2.0/watch.json >old.json");
    cr_expect(are_paired("a.json", "b.json"));
    cr_expect(are_paired("old.json", "b.json"));
    cr_expect_not(are_paired("a.json", "other.json"));
    cr_expect_not(are_paired("old.json", "other.json"));
}
