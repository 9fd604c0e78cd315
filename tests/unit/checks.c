/* One part of `verify` at a time, in this process, over the faulty layer. */
#include "kernels/checks/trainer.h"
#include "probes/opencl/properties.h"
#include "tests/support/shell.h"

#include <stdlib.h>

static struct result result;

static void ignore_phase(const char *phase)
{
    (void)phase;
}

static void finish(void)
{
    result_free(&result);
    scratch_leave();
}

TestSuite(checks, .init = scratch_enter, .fini = finish);

/* Gives the reasons of the checks that did not hold, with their ids. */
static const char *run_checks(check_function *section, const char *fault, const char *from,
                              const char *to)
{
    setenv("OPENCL_LAYERS", text_format("%s/layer.so", getenv("FAKES")), 1);
    setenv("FAULT", fault, 1);
    setenv("FAULT_FROM", text_or(from, "(nowhere)"), 1);
    setenv("FAULT_TO", text_or(to, ""), 1);
    struct error error = {0};
    struct opencl_session session;
    struct opencl_inventory inventory = {0};
    result_free(&result);
    cr_assert(opencl_open(&session, "pocl-cpu0", true, &error) &&
                  opencl_enumerate(&inventory, &error) &&
                  opencl_describe(&inventory, &result.platforms, &result.devices, &error),
              "%s", error.message);
    struct check_context checker = {
        .session = &session,
        .device = result_device(&result, "pocl-cpu0"),
        .threads = 1,
        .quick = true,
        .announce = ignore_phase,
        .checks = &result.checks,
    };
    cr_assert(section(&checker, &error), "%s", error.message);
    opencl_close(&session);
    opencl_inventory_free(&inventory);
    const char *failures = "";
    LIST_EACH (check, &result.checks)
        if (check->status.outcome > OUTCOME_SKIPPED)
            failures =
                text_join(failures, "\n", text_format("%s: %s", check->id, check->status.reason));
    return failures;
}

Test(checks, timers_that_are_zero_reversed_or_off)
{
    static const struct {
        const char *fault, *expected;
    } timers[] = {{"timer-zero", "took 0 s"},
                  {"timer-reversed", "ended before it began"},
                  {"timer-fast=42", "timer: by its events"},
                  {"timer-slow=42", "timer: by its events"}};
    cr_expect_str_empty(run_checks(check_timer, "", NULL, NULL));
    for (size_t i = 0; i < COUNT_OF(timers); i++) {
        const char *failures = run_checks(check_timer, timers[i].fault, NULL, NULL);
        EXPECT_IN(failures, timers[i].expected);
    }
}

Test(checks, a_claim_that_cannot_be_created)
{
    const char *failures = run_checks(check_allocation, "claim=8388608,allow=2097152", NULL, NULL);
    EXPECT_IN(failures,
              "allocation.creatable: the driver claims 8 MiB, but only about 2 MiB works");
}

Test(checks, a_huge_claim_is_capped_and_said_to_be)
{
    cr_assert_str_empty(run_checks(check_allocation, "memory=900e9", NULL, NULL));
    const struct check *verified = &result.checks.items[2];
    cr_assert(text_equal(verified->id, "allocation.verified") && verified->value <= 0x1p28);
    EXPECT_IN(verified->detail, "capped");
}

Test(checks, more_than_the_claim_may_work)
{
    cr_assert_str_empty(run_checks(check_allocation, "claim=1000000", NULL, NULL));
    EXPECT_IN(result.checks.items[3].detail, "works too");
}

Test(checks, local_atomics_that_drop_updates)
{
    const char *failures = run_checks(check_answers, "miscompile", "atomic_add(&counters[",
                                      "if (item != 5) atomic_add(&counters[");
    EXPECT_IN(failures, "answers.local_atomics: element 0 is");
    EXPECT_IN(failures, "also wrong with optimisation off");
    cr_expect_null(strchr(failures, '\n'), "%s", failures);
}

Test(checks, floats_beyond_the_bounds)
{
    const char *failures =
        run_checks(check_floats, "misoptimise", "OPERATE(float)",
                   "#undef exp\n#define exp(x) (exp2((x) * "
                   "1.442695F))\nOPERATE(float)\n#undef exp\n#define exp _cl_exp");
    EXPECT_IN(failures, "fp32.exp: element");
    EXPECT_IN(failures, "where 3 are allowed; it is right with optimisation off");
}

Test(checks, a_read_that_flips_a_bit)
{
    const char *failures = run_checks(check_transfers, "flip-bit", NULL, NULL);
    EXPECT_IN(failures, "transfers.write_and_read: element 1 is");
    cr_expect_null(strstr(failures, "transfers.map"));
}

Test(checks, a_histogram_that_loses_a_row)
{
    const char *failures =
        run_checks(check_trainer, "miscompile", "if (at + i * COUNT_GROUP < end)",
                   "if (at + i * COUNT_GROUP + (pairs == 2) < end)");
    EXPECT_IN(
        failures,
        "the kernel count_histograms is the first to differ from its C twin: in tree 1 at level 2");
}
