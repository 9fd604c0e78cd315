/* Workers and their supervisor, in surroundings that are unusual but nobody's fault. */
#include "base/os/file.h"
#include "tests/support/shell.h"

#define STUB                                                                                       \
    " treeprobe bench --engine $FAKES/stub_engine.so --device cpu --repeats 1 --trainings 1"

TestSuite(processes, .init = scratch_enter, .fini = scratch_leave);

Test(processes, closed_standard_streams_change_nothing)
{
    cr_assert_eq(
        shell("treeprobe bench --rows 100 --trees 2 --depth 2 --repeats 1 -o r.json <&- >&- 2>&-")
            .code,
        0);
    cr_assert_str_eq(shell("grep -c '\"outcome\": \"ok\"' r.json").out, "2\n");
    cr_assert_eq(
        shell("treeprobe watch -o w.json -- true <&- >&- 2>&- && grep -q '<svg\\|Watched' w.html")
            .code,
        0);
}

/* The warm-up has two rounds, so the pause falls into the timed training. */
Test(processes, a_sample_that_was_stopped_for_longer_than_the_timeout_is_taken_again)
{
    const struct result *result = measure(
        0, "(until test -s paused; do sleep 0.05; done; sleep 2.5; kill -CONT $(cat paused)) & "
           "FAULT=pause-at-round=2" STUB " --rows 100 --trees 3 --timeout 2");
    const struct bench_case *item = result->cases.items;
    cr_assert(item->samples.count == 1 && item->samples.items[0].boost_s < 2.5);
    cr_assert(file_is_regular("paused"));
}

Test(processes, a_long_prediction_shows_progress)
{
    measure(0, "FAULT=predict-row-us=2500" STUB " --rows 100 --trees 100k --timeout 2");
    expect_finding(
        measure(1, "FAULT=predict-row-us=200000" STUB " --rows 100 --trees 100k --timeout 2"),
        "hang", SEVERITY_FAULT, "\"predict\"");
}
