/* No run of the reference is its own witness. */
#include "bench/supervisor/timing/model_check.h"
#include "bench/supervisor/plan/workload_plan.h"
#include "reports/result/store.h"
#include "tests/support/shell.h"

#include <stdlib.h>

#define ON_CPU " bench --device cpu --threads 1 --repeats 1 --trainings 1"

TestSuite(model_check, .init = scratch_enter, .fini = scratch_leave);

Test(model_check, a_wrong_vector_path_fails_the_hashes_of_the_presets)
{
    const struct result *result = measure(1, "treeprobe-miscompiled" ON_CPU " --quick");
    LIST_EACH (item, &result->cases)
        cr_expect(item->status.outcome == OUTCOME_WRONG && item->samples.count == 0, "%s",
                  item->id);
    expect_finding(result, "wrong-result", SEVERITY_FAULT, "every sound machine gives");
    measure(0, "treeprobe-miscompiled" ON_CPU " --quick --isa portable");
}

Test(model_check, a_wrong_vector_path_fails_on_any_other_task)
{
    expect_finding(measure(1, "treeprobe-miscompiled" ON_CPU " --rows 777 --trees 3"),
                   "wrong-result", SEVERITY_FAULT, "the CPU's portable loops give");
}

/* The sample holds the models of the release, from an H100 and from its host. */
Test(model_check, the_full_preset_has_the_released_hashes)
{
    struct result released;
    cr_assert(result_load(&released, text_format("%s/docs/samples/h100.json", getenv("SOURCE")),
                          &(struct error){0}));
    cr_assert_geq(released.cases.count, 20);
    LIST_EACH (item, &released.cases)
        cr_expect_str_eq(text_or(preset_model_hash(&item->spec), "none"), item->used.model_hash);
    result_free(&released);
}

Test(model_check, the_short_preset_has_the_right_hashes)
{
    const struct result *result = measure(3, "treeprobe ab --b A=1 --duration 0.1 --trainings 1");
    cr_assert_eq(result->inputs.items[0].cases.count, 2);
    LIST_EACH (item, &result->inputs.items[0].cases)
        cr_expect(item->samples.count > 0 && preset_model_hash(&item->spec), "%s", item->id);
}
