/* The full preset on made-up GPUs. */
#include "bench/commands/plan/plan.h"
#include "bench/target/workloads/fit.h"
#include "reports/result/schema.h"
#include "tests/support/shell.h"

#include <stdlib.h>

static struct error error;
static struct request request;
static struct suite suite = {.request = &request, .site = {.result = &suite.result}};
static spec_list specs;

static void begin(void)
{
    result_init(&suite.result);
    fact_add_number(&suite.result.environment, "cpu.usable", 8, NULL, &error);
}

static void finish(void)
{
    result_free(&suite.result);
    free(suite.backends.items);
    free(specs.items);
}

TestSuite(long_cases, .init = begin, .fini = finish);

struct card {
    const char *name;
    double units, gib;
    bool shares_memory;
    unsigned rows, rounds; /* of its large case */
};

static const struct card cards[] = {
    {"H200", 132, 139.8, false, 10000000, 1000}, {"H100", 132, 79.2, false, 10000000, 1000},
    {"MI300A", 228, 96, true, 10000000, 1000},   {"RTX 4090", 128, 23.6, false, 10000000, 400},
    {"V100", 80, 15.8, false, 10000000, 400},    {"L4", 58, 22, false, 10000000, 150},
    {"RTX 2060", 30, 5.8, false, 10000000, 150}, {"Iris Xe", 96, 28, true, 2000000, 100},
    {"Mali-G610", 4, 7.5, true, 2000000, 100},   {"GT 1030", 3, 1.9, false, 2000000, 100},
};

static struct case_spec add_gpu(struct card card)
{
    struct device *device = record_add(&device_record, &suite.result.devices, &error);
    device->id = text_format("gpu%zu", suite.result.devices.count);
    device->name = card.name;
    device->type = DEVICE_GPU;
    device->compute_units = card.units;
    device->global_memory_bytes = card.gib * 0x1p30;
    device->max_allocation_bytes = device->global_memory_bytes / 4;
    fact_add_text(&device->facts, "host_unified_memory", card.shares_memory ? "yes" : "no", &error);
    struct case_spec backend = {.engine = REFERENCE_ENGINE, .device = device->id};
    *LIST_ADD(&suite.backends, &error) = backend;
    return backend;
}

/* Gives the number of long cases, which come last. */
static size_t plan(struct case_spec backend, enum preset_kind kind)
{
    free(specs.items);
    specs = (spec_list){0};
    plan_preset(&suite, &backend, kind, &specs, &error);
    size_t count = 0;
    LIST_EACH (spec, &specs)
        count += spec->is_long;
    return count;
}

Test(long_cases, each_card_gets_its_class_and_keeps_the_old_cases)
{
    for (const struct card *card = cards; card < cards + COUNT_OF(cards); card++) {
        cr_assert_eq(plan(add_gpu(*card), PRESET_FULL), 4);
        cr_assert_eq(specs.count, 14);
        for (size_t i = 0; i < 10; i++)
            cr_expect(preset_model_hash(&specs.items[i]), "%s", case_id(&specs.items[i]));
        const struct case_spec *large = &specs.items[10];
        cr_expect(large->rows == card->rows && large->training.trees == card->rounds, "%s: %s",
                  card->name, case_id(large));
        cr_expect(specs.items[11].columns == 500 && specs.items[12].training.depth == 12);
        EXPECT_IN(case_id(&specs.items[13]), "/multiclass/classes=10");
    }
}

Test(long_cases, they_leave_most_of_every_card_to_its_display)
{
    for (const struct card *card = cards; card < cards + COUNT_OF(cards); card++) {
        plan(add_gpu(*card), PRESET_FULL);
        for (const struct case_spec *spec = specs.items + 10; spec < specs.items + 14; spec++) {
            struct memory_room host = {.bytes = 3 * 0x1p30, .limit = "the host"};
            const char *objection = fit_objection(&suite.result, spec, host);
            cr_expect_null(objection, "%s: %s", card->name, objection);
            cr_expect_lt(trees_plan.estimate_memory(spec).device_bytes, card->gib * 0x1p30 / 4,
                         "%s: %s", card->name, case_id(spec));
        }
    }
}

/* A launch covers at most the table, once for each class. */
Test(long_cases, the_weakest_card_gets_shorter_launches_than_the_old_preset_has)
{
    plan(add_gpu(cards[COUNT_OF(cards) - 1]), PRESET_FULL);
    for (const struct case_spec *spec = specs.items + 10; spec < specs.items + 14; spec++)
        cr_expect_lt(spec->rows * spec->columns * training_outputs(&spec->training),
                     specs.items[9].rows * specs.items[9].columns / 2);
}

Test(long_cases, only_the_reference_gets_them_and_once_for_each_model_of_gpu)
{
    struct case_spec first = add_gpu(cards[0]);
    cr_expect_eq(plan(add_gpu(cards[0]), PRESET_FULL), 0);
    cr_expect_eq(plan(add_gpu(cards[1]), PRESET_FULL), 4);
    cr_expect_eq(plan(first, PRESET_FULL), 4);
    cr_expect_eq(plan(first, PRESET_QUICK), 0);
    cr_expect_eq(
        plan((struct case_spec){.engine = "lightgbm", .device = first.device}, PRESET_FULL), 0);
    cr_expect_eq(
        plan((struct case_spec){.engine = first.engine, .device = CPU_DEVICE}, PRESET_FULL), 0);
    suite.result.devices.items[0].type = DEVICE_CPU;
    cr_expect_eq(plan(first, PRESET_FULL), 0);
}
