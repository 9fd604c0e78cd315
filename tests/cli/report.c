#include "tests/support/shell.h"

TestSuite(report, .init = scratch_enter, .fini = scratch_leave);

Test(report, run_writes_a_page_with_three_plots_and_nothing_to_fetch)
{
    struct outcome_of_run run =
        shell("treeprobe run --quick --device cpu --rows 100,1000 --threads 1,2 "
              "--trees 3 --repeats 1 -o result.json");
    cr_assert_eq(run.code, 0, "%s", run.out);
    EXPECT_IN(run.out, "Report: result.html");
    cr_assert_str_eq(shell("grep -c '<svg' result.html").out, "3\n");
    cr_assert_str_empty(shell("grep -E '<script|<link|src=|href=.[^#]' result.html").out);
}

Test(report, without_gnuplot_it_has_its_tables_and_says_how_to_get_plots)
{
    const char *page =
        shell("PATH=$FAKES/../.. treeprobe report $SOURCE/docs/samples/h100.json").out;
    EXPECT_IN(page, "Install gnuplot");
    EXPECT_IN(page, "<td class=\"r\">10M x 28</td>");
    cr_assert_null(strstr(page, "<svg"));
}

Test(report, a_driver_s_name_stays_text)
{
    struct outcome_of_run run = shell("faulty hostile-name treeprobe probe -o result.json");
    EXPECT_IN(run.out, "<script>");
    cr_assert_null(strchr(run.out, '\033'));
    const char *page = shell("treeprobe report result.json").out;
    EXPECT_IN(page, "&#60;script&#62;");
    cr_assert_null(strstr(page, "<script"));
}

Test(report, a_saved_result_runs_nothing_that_it_names)
{
    shell("sed 's/\"nvidia-gpu0\"/\"`touch pwned`\\x27;system(\\\\\"touch "
          "pwned\\\\\")\\\\n<script>\"/' $SOURCE/docs/samples/h100.json >hostile.json");
    const char *page = shell("treeprobe report hostile.json").out;
    EXPECT_IN(page, "?touch pwned??");
    cr_assert_null(strstr(page, "<script"));
    cr_assert_neq(shell("ls pwned").code, 0);
}

Test(report, a_result_with_fields_missing_still_opens)
{
    write_file("bare.json", "{\"schema\": 1, \"later\": 5, \"devices\": [{}], \"platforms\": [{}], "
                            "\"environment\": [{}], \"findings\": [{}],"
                            "\"explanations\": [{}], \"cases\": [{\"samples\": [{}]}, {}], "
                            "\"leaks\": [{}, {\"loops\": [{\"resources\": [{}]}, {}], \"stacks\": "
                            "[{}]}], \"watch\": {\"moments\": [{}]}}");
    cr_assert_eq(shell("treeprobe report bare.json && treeprobe report bare.json -o bare.txt").code,
                 0);
}
