#include "reports/fleet/fleet.h"
#include "reports/compare/compare.h"
#include "reports/result/schema.h"
#include "reports/result/store.h"
#include "tests/support/made_up.h"
#include "tests/support/screen.h"

TestSuite(fleets, .init = scratch_enter, .fini = scratch_leave);

struct node {
    const char *machine;
    int day, hour;
    double factor;
    bool lacks_gpu, is_partial;
};

static void save(const char *path, struct node node)
{
    static struct simulation machine = {.seed = 7, .jitter = 0.01};
    struct result *result =
        made_up_input(made_up_summary(), &machine, node.factor ? node.factor : 1);
    result->name = NULL;
    result->machine = node.machine;
    result->partial = node.is_partial;
    result->started = text_format("2030-01-%02dT%02d:00:00Z", node.day, node.hour);
    if (node.factor)
        result->devices.items[0].driver_version = "2.0";
    while (node.lacks_gpu && result->cases.count > 4)
        record_free(&case_record, &result->cases.items[--result->cases.count]);
    result->devices.count -= node.lacks_gpu;
    write_file(path, "");
    cr_assert(result_save(result, result_write_json, path, &(struct error){0}));
}

/* Nodes n1 and up, an hour after each other. */
static void save_folder(const char *folder, int day, int count)
{
    for (int i = 1; i <= count; i++)
        save(text_format("%s/n%d.json", folder, i),
             (struct node){.machine = text_format("n%d", i), .day = day, .hour = i});
}

static const char *statuses(const struct result *fleet)
{
    const char *list = "";
    LIST_EACH (row, &fleet->machines)
        list = text_join(list, " ",
                         text_format("%s=%s", row->name, machine_status_names[row->status]));
    return list;
}

#define EXPECT_STATUSES(code, operands, expected)                                                  \
    do {                                                                                           \
        const char *found = statuses(measure(code, "treeprobe compare " operands));                \
        cr_expect(text_equal(found, expected), "%s", found);                                       \
    } while (0)

static void save_troubled_fleet(void)
{
    save_folder("before", 10, 9);
    save_folder("after", 20, 10);
    save("after/n2.json", (struct node){.machine = "n2", .day = 20, .factor = 1.5});
    save("after/n3.json", (struct node){.machine = "n3", .day = 20, .factor = 3});
    save("after/n4.json", (struct node){.machine = "n4", .day = 20, .lacks_gpu = true});
    save("after/n5.json", (struct node){.machine = "n5", .day = 15});
    save("after/n6.json", (struct node){.machine = "n6", .day = 20, .is_partial = true});
    shell("rm after/n7.json; : >after/n8.json");
}

Test(fleets, each_machine_gets_a_row_and_the_worst_comes_first)
{
    save_troubled_fleet();
    const char *rows = "n4=wrong n7=missing n8=missing n3=slower n2=slower n5=stale "
                       "n6=inconclusive n10=new n1=ok n9=ok";
    EXPECT_STATUSES(1, "before after/", rows);
    EXPECT_STATUSES(1, "before/*.json after/*.json", rows);
    const char *answer = shell("treeprobe compare before after").out;
    expect_answer_within(answer, 25);
    EXPECT_IN(answer, "5 of 10 machines got worse: 1 is wrong, 2 are missing and 2 are slower.");
    EXPECT_IN(answer, "acme-gpu0 is gone");
    EXPECT_IN(answer, "after/n8.json is empty");
}

Test(fleets, every_format_has_the_machines)
{
    save_troubled_fleet();
    save("after/x.json", (struct node){.machine = "<i>\033[2J", .day = 20});
    static const char *const formats[][2] = {
        {"xml", "name=\"n4\" time=\"0.000000\"><failure message=\"wrong: acme-gpu0 is gone\">"},
        {"html", "<dt>2 slower</dt>"},
        {"md", "| n7 | missing |"},
        {"csv", "\"n3\",\"slower\","},
        {"json", "\"status\": \"stale\""}};
    for (size_t i = 0; i < COUNT_OF(formats); i++) {
        cr_expect_eq(shell("treeprobe compare before after -o out.%s", formats[i][0]).code, 1);
        EXPECT_IN(shell("cat out.%s", formats[i][0]).out, formats[i][1]);
    }
    cr_expect_str_empty(shell("grep -l '<i>\\|\033' out.html out.xml out.md").out);
    EXPECT_IN(shell("treeprobe report out.json --format text").out, "acme-gpu0 is gone");
    cr_expect_eq(shell("treeprobe compare out.json out.json").code, 2);
}

Test(fleets, the_exit_code_says_whether_all_is_well)
{
    save_folder("before", 10, 2);
    save_folder("after", 20, 3);
    EXPECT_STATUSES(0, "before after", "n3=new n1=ok n2=ok");
    shell("rm after/n3.json; cp -r before copy; mkdir none");
    EXPECT_STATUSES(3, "after before", "n1=stale n2=stale");
    EXPECT_STATUSES(3, "before copy", "n1=stale n2=stale");
    EXPECT_STATUSES(1, "before none", "n1=missing n2=missing");
    static const char *const mistakes[] = {"before before/", "none after", "before after/n1.json",
                                           "before after copy", "before after -o after/n1.json"};
    for (size_t i = 0; i < COUNT_OF(mistakes); i++)
        cr_expect_eq(shell("treeprobe compare %s", mistakes[i]).code, 2, "%s", mistakes[i]);
}

Test(fleets, machines_are_known_by_their_names_or_else_by_their_files)
{
    save_folder("before", 10, 2);
    save("swapped/n1.json", (struct node){.machine = "n2", .day = 20, .factor = 2});
    save("swapped/n2.json", (struct node){.machine = "n1", .day = 20});
    EXPECT_STATUSES(1, "before swapped", "n2=slower n1=ok");
    static const char *const names[][2] = {{NULL, NULL}, {"n1", "n1"}, {"pod-a", "pod-b"}};
    for (size_t i = 0; i < COUNT_OF(names); i++) {
        save("after/n1.json", (struct node){.machine = names[i][0], .day = 20, .factor = 2});
        save("after/n2.json", (struct node){.machine = names[i][1], .day = 20});
        EXPECT_STATUSES(1, "before after", "n1=slower n2=ok");
    }
    save("swapped/n2.partial.json", (struct node){.machine = "n1", .day = 21, .is_partial = true});
    EXPECT_STATUSES(1, "before swapped", "n2=slower n1=inconclusive");
}

Test(fleets, baselines_of_one_machine_stay_baselines)
{
    save("old/1.json", (struct node){.machine = "n1", .day = 1});
    save("old/2.json", (struct node){.machine = "n1", .day = 2});
    save("new/1.json", (struct node){.machine = "n1", .day = 3});
    cr_expect_eq(
        measure(0, "treeprobe compare old/*.json new/*.json --threshold 20%%")->inputs.count, 3);
    save("n2.json", (struct node){.machine = "n2", .day = 2});
    expect_finding(measure(0, "treeprobe compare n2.json old/1.json new/1.json"),
                   "several-machines", SEVERITY_WARNING, "Only n1 was judged");
}

Test(fleets, a_report_names_an_empty_file_and_an_old_result)
{
    save_folder("all", 20, 5);
    save("all/n2.json", (struct node){.machine = "n2", .day = 3});
    write_file("all/n4.json", "");
    const struct result *report = measure(0, "treeprobe report all/*.json");
    cr_expect_eq(report->inputs.count, 4);
    expect_finding(report, "unreadable", SEVERITY_WARNING, "all/n4.json is empty");
    expect_finding(report, "stale-result", SEVERITY_WARNING, "rest: n2 (2030-01-03).");
    cr_expect_eq(measure(0, "treeprobe report all")->inputs.count, 4);
    cr_expect_eq(shell("treeprobe report all/n4.json all/n4.json").code, 2);
    cr_expect_eq(shell("treeprobe report all/n1.json typo.json").code, 2);
}

Test(fleets, nodes_that_ran_in_turn_are_no_history)
{
    for (int is_one = 0; is_one <= 1; is_one++) {
        for (int i = 0; i < 10; i++)
            save(text_format("all/n%d.json", i),
                 (struct node){.machine = is_one ? "n" : text_format("n%d", i),
                               .day = 20,
                               .hour = i,
                               .factor = i < 7 ? 0 : 2});
        const struct result *report = measure(0, "treeprobe report all");
        cr_expect_eq(finding_of(report, "step") != NULL, is_one);
        cr_expect_eq(finding_of(report, "odd-one-out") != NULL, !is_one);
    }
}

Test(fleets, a_run_on_part_of_a_node_gets_a_warning)
{
    const char *node = "HWLOC_THISSYSTEM=1 HWLOC_SYNTHETIC='core:256 pu:1'";
    const char *one_cpu = "taskset -c $(taskset -pc $$ | sed 's/.*: //; s/[-,].*//')";
    expect_finding(measure(0, "%s %s treeprobe probe", node, one_cpu), "confined", SEVERITY_WARNING,
                   "only 1 of the machine's 256 cores");
    cr_expect_null(
        finding_of(measure(0, "HWLOC_SYNTHETIC='core:4 pu:1' treeprobe probe"), "confined"));
}
