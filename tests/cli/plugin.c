#include "tests/support/shell.h"

#include <math.h>

#define STUB " treeprobe bench --engine $FAKES/stub_engine.so --rows 500 --trees 9 --repeats 1"

TestSuite(plugin, .init = scratch_enter, .fini = scratch_leave);

Test(plugin, is_timed_under_its_own_name_on_its_devices)
{
    const struct result *result =
        measure(0, STUB " --device all --threads 1 --objective regression");
    cr_assert_eq(result->cases.count, 2);
    LIST_EACH (item, &result->cases) {
        cr_assert(text_starts_with(item->id, "stub/") && item->loss > 0);
        cr_assert(text_equal(item->used.version, "1.2.3") &&
                  item->samples.items[0].late_round_s > 0);
    }
    expect_finding(measure(3, STUB " --device cuda"), "device-missing", SEVERITY_WARNING,
                   "needs the CPU or an OpenCL device");
}

Test(plugin, that_takes_all_rounds_at_once_has_no_early_and_late_rounds)
{
    const struct sample *sample =
        measure(0, "FAULT=all-at-once" STUB " --device cpu")->cases.items[0].samples.items;
    cr_assert(sample->boost_s > 0 && isnan(sample->late_round_s));
}

Test(plugin, fails_and_refuses_in_its_own_words)
{
    expect_finding(measure(1, "FAULT=fail-from=5" STUB " --device cpu"), "error", SEVERITY_FAULT,
                   "9 trees are too many");
    expect_finding(measure(3, STUB " --device cpu --param stub:refuse=this"), "skipped",
                   SEVERITY_WARNING, "the stub refuses refuse=this");
}

/* The stub gives every class the same score. */
Test(plugin, trains_multiclass_only_if_it_says_that_it_can)
{
    const struct bench_case *item = measure(0, STUB " --device cpu --classes 5")->cases.items;
    cr_expect(text_ends_with(item->id, "/multiclass/classes=5"), "%s", item->id);
    cr_expect_float_eq(item->loss, log(5), 1e-6);
    expect_finding(measure(3, "FAULT=no-multiclass" STUB " --device cpu --objective multiclass"),
                   "skipped", SEVERITY_WARNING, "TREEPROBE_TRAINS_MULTICLASS");
}

Test(plugin, a_multiclass_reproducer_has_room_for_every_class)
{
    struct outcome_of_run run = shell(
        "export FAULT=fail-from=5;" STUB " --device cpu --classes 5 -o r.json >&2;"
        "treeprobe bundle r.json -o b.tar.gz --engine $FAKES/stub_engine.so --duration 0.1 >&2 &&"
        "tar -xzf b.tar.gz && cc -fsanitize=address,undefined -o try treeprobe-bundle/reproducer.c "
        "$FAKES/stub_engine.so -lm && ! ./try && FAULT= ASAN_OPTIONS=detect_leaks=0 ./try");
    cr_expect(run.code == 0 && text_has(run.out, "No fault."), "%s%s", run.out, run.err);
}

Test(plugin, of_a_later_version_is_refused)
{
    struct outcome_of_run run = shell("FAULT=from-the-future" STUB);
    cr_assert_eq(run.code, 2);
    EXPECT_IN(run.err, "it is of version 3");
}
