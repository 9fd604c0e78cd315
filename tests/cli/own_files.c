/* No input is replaced, and no file that somebody else wrote. */
#include "reports/render/own_files.h"
#include "tests/support/shell.h"

TestSuite(own_files, .init = scratch_enter, .fini = scratch_leave);

Test(own_files, no_file_that_the_command_line_names_is_replaced)
{
    static const char *const lines[] = {
        "bench --params m.json -o m.json",
        "bench --params xgboost:m.json -o link.json",
        "check --store s --params m.json -o hard.json",
        "bench --call f.py:f -o ./d/../f.py",
        "leak --call d.g:f -o d/g.py",
        "bench --engine d/p.so -o d/p.so",
        "bench --engine reference,xgboost=d/p.so -o d/p.so",
        "bench --data d -o d/g.py",
        "watch -o f.py -- python3 f.py",
        "watch -o f.py -- python3 -m f",
        "watch -o m.json -- true --config=$PWD/m.json",
        "watch -o m.json -- true -cm.json",
        "watch -o 'a b' -- sh -c 'cat \"a b\"|wc'",
        "watch -o m.json -- cat <m.json",
        "watch -o new.json -- cp m.json ./new.json",
        "ab --b '--params m.json' -o m.json",
        "ab --b 'MODEL=$PWD/m.json' -o m.json -- true",
        "bisect -o m.json --step A=1 --step '--params $PWD/m.json' -- bench",
        "bisect --step A=1 --step A=2 -- leak --call f.py:f -o f.py",
        "bisect -o f.py --step A=1 --step A=2 -- ab -- python3 f.py",
        "bundle r.json --call f.py:f -o f.py",
        "compare r.json r.json -o r.json",
    };
    shell(
        "mkdir d; echo '{\"max_depth\": 3}' >m.json; ln -s m.json link.json; ln m.json hard.json\n"
        "echo 'def f(): pass' | tee f.py d/g.py d/p.so >'a b'; echo '{\"schema\": 1}' >r.json");
    const char *listing = "cksum *.* d/* 'a b'";
    const char *before = shell("%s", listing).out;
    for (size_t i = 0; i < COUNT_OF(lines); i++) {
        struct outcome_of_run run = shell("treeprobe %s", lines[i]);
        cr_expect(run.code == 2 && has_words(run.err, "would replace a file"), "%s: %s", lines[i],
                  run.err);
    }
    cr_expect_str_eq(shell("%s", listing).out, before);
}

Test(own_files, a_stranger_s_page_and_partial_result_are_left_alone)
{
    shell("echo theirs | tee model.html model.partial.json >model.json");
    EXPECT_IN(shell("treeprobe watch -o model.json -- true").out, "Report: model.treeprobe.html");
    EXPECT_IN(shell("treeprobe watch -o model.json -- ls .").out, "Report: model.treeprobe.html");
    cr_expect_str_eq(shell("cat model.html model.partial.json; ls | xargs").out,
                     "theirs\ntheirs\n"
                     "model.html model.json model.partial.json model.treeprobe.html\n");
}

Test(own_files, a_page_that_the_command_writes_is_left_alone)
{
    write_file("job.sh", "echo theirs >run.html\n");
    cr_expect_eq(shell("treeprobe watch -o run.json -- sh job.sh").code, 0);
    cr_expect_str_eq(shell("cat run.html").out, "theirs\n");
    cr_expect(is_own_page("run.treeprobe.html") && is_own_result("run.json"));
}

Test(own_files, a_store_is_not_made_over_a_stranger_s_files)
{
    static const char *const names[] = {"baseline.json", "latest.json", "latest.html",
                                        "history.html", "unfinished.json"};
    for (size_t i = 0; i < COUNT_OF(names); i++) {
        write_file(text_format("%zu/%s", i, names[i]), "{}");
        EXPECT_IN(shell("treeprobe check --accept --store %zu", i).err, "treeprobe did not write");
        cr_expect_str_eq(shell("cat %zu/*", i).out, "{}");
    }
}
