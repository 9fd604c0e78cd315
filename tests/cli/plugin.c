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

Test(plugin, of_a_later_version_is_refused)
{
    struct outcome_of_run run = shell("FAULT=from-the-future" STUB);
    cr_assert_eq(run.code, 2);
    EXPECT_IN(run.err, "it is of version 2");
}
