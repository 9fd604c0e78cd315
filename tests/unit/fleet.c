#include "reports/fleet/fleet.h"
#include "reports/compare/compare.h"
#include "reports/result/schema.h"
#include "tests/support/made_up.h"
#include "tests/support/shell.h"
#include "tests/support/tables.h"

#include <math.h>
#include <stdlib.h>

static struct error error;

/* The first `changed` machines take `factor` times as long on the GPU after the update. */
struct update {
    size_t machines, changed;
    double factor;
    const char *driver; /* that those get */
    uint64_t seed;
};

/* Each run is up to 4% off as a whole, and its samples scatter too widely to show 10% alone. */
static const struct result *fleet_after(struct update update)
{
    static struct result fleet;
    struct simulation machine = {.seed = update.seed + 1, .jitter = 0.05};
    struct result *all = made_up_summary();
    result_file_list files = {0};
    for (size_t i = 0; i < 2 * update.machines; i++) {
        bool is_changed = i >= update.machines && i - update.machines < update.changed;
        double offset = 0.96 + 0.08 * random_share(&machine.seed);
        struct result *input =
            made_up_input(all, &machine, offset * (is_changed ? update.factor : 1));
        input->machine = text_format("n%02zu", i % update.machines + 1);
        input->started = i < update.machines ? "2030-01-01T00:00:00Z" : "2030-01-02T00:00:00Z";
        if (is_changed && update.driver)
            input->devices.items[0].driver_version = update.driver;
        *LIST_ADD(&files, &error) = (struct result_file){.path = input->machine, .result = *input};
    }
    result_free(&fleet);
    result_begin(&fleet, RESULT_COMPARISON);
    fleet.threshold = DEFAULT_THRESHOLD;
    fleet_compare(&fleet, &files, update.machines, &error);
    free(files.items);
    cr_assert_eq(error.kind, ERROR_NONE, "%s", error.message);
    return &fleet;
}

static void expect_first_are_slower(const struct result *fleet, size_t count)
{
    LIST_EACH (row, &fleet->machines)
        cr_expect_eq(row->status,
                     strtoul(row->name + 1, NULL, 10) <= count ? MACHINE_SLOWER : MACHINE_OK,
                     "%s: %s", row->name, text_or(row->detail, ""));
}

Test(fleet, unchanged_machines_raise_nothing)
{
    for (uint64_t seed = 0; seed < 5; seed++) {
        const struct result *fleet = fleet_after((struct update){.machines = 20, .seed = seed});
        cr_expect_eq(fleet_count(fleet, MACHINE_OK), 20);
        cr_expect(!fleet->unanswered && !fleet->findings.count, "%s", all_findings(fleet));
    }
}

Test(fleet, twenty_machines_show_together_what_none_shows_alone)
{
    struct update update = {.machines = 1, .changed = 1, .factor = 1.08, .driver = "2.0"};
    expect_first_are_slower(fleet_after(update), 0);
    update.machines = update.changed = 20;
    const struct result *fleet = fleet_after(update);
    expect_first_are_slower(fleet, 20);
    expect_finding(fleet, "slower-together", SEVERITY_FAULT, "Over 20 machines, reference on acme");
    cr_assert_eq(fleet->suspects.count, 1);
    cr_expect_str_eq(fleet_describe_suspect(fleet, fleet->suspects.items),
                     "the driver of acme-gpu0 went from 1.0 to 2.0: on all 20 bad machines.");
}

Test(fleet, an_update_that_reached_only_some_machines_is_not_diluted)
{
    const struct result *fleet =
        fleet_after((struct update){.machines = 40, .changed = 12, .factor = 1.1, .driver = "2.0"});
    expect_first_are_slower(fleet, 12);
    expect_finding(fleet, "slower-together", SEVERITY_FAULT, "on which the driver of acme-gpu0");
    cr_expect(fleet->suspects.items[0].bad == 12 && fleet->suspects.items[0].good == 0);
}

Test(fleet, slow_machines_do_not_drag_the_good_ones_along)
{
    for (size_t changed = 1; changed < 20; changed += 3) {
        const struct result *fleet =
            fleet_after((struct update){.machines = 20, .changed = changed, .factor = 1.6});
        expect_first_are_slower(fleet, changed);
        cr_expect_eq(fleet->suspects.count, 0);
    }
}

Test(fleet, steady_peers_show_up_a_machine_that_its_own_noise_hides)
{
    const struct result *fleet =
        fleet_after((struct update){.machines = 30, .changed = 1, .factor = 1.3});
    expect_first_are_slower(fleet, 1);
    cr_expect_str_eq(fleet->machines.items[0].detail, "acme-gpu0 takes 1.25 times as long");
    fleet = fleet_after((struct update){.machines = 30, .changed = 1, .factor = 1.2});
    cr_expect_eq(fleet->machines.items[0].status, MACHINE_INCONCLUSIVE);
}
