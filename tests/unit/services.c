/* How `check` judges system calls, page faults, waking a thread and the allocator. */
#include "reports/compare/answer.h"
#include "tests/support/checked_machine.h"
#include "tests/support/shell.h"

TestSuite(services, .init = begin_machine);

Test(services, a_dearer_service_is_named_with_where_to_look)
{
    struct result *run = add_run(1);
    LIST_EACH (control, &run->controls)
        control->page_fault_s *= 3;
    judge();
    EXPECT_IN(comparison_headline(&summary, &(enum severity){0}),
              "The system is slower: a page fault takes");
    expect_finding(&summary, "slower", SEVERITY_FAULT, "init_on_alloc");
    cr_expect_eq(finding_count(&summary.findings, SEVERITY_FAULT), 1);
}

/* These factors were measured on a guest of two CPUs. */
Test(services, a_neighbour_on_the_core_of_the_services_does_not_make_them_slower)
{
    for (int has_neighbour = 0; has_neighbour < 2; has_neighbour++) {
        struct result *run = add_run(1);
        LIST_EACH (control, &run->controls) {
            control->allocation_s *= 1.5;
            control->compute_s *= has_neighbour ? 1.8 : 1;
        }
        judge();
        cr_expect_eq(finding_count(&summary.findings, SEVERITY_FAULT), !has_neighbour);
        store.inputs.count--;
        result_free(run);
    }
}

Test(services, a_dearer_wake_is_a_lead_and_no_fault_by_itself)
{
    for (int is_slower = 0; is_slower < 2; is_slower++) {
        struct result *run = add_run(is_slower ? 1.5 : 1);
        LIST_EACH (control, &run->controls)
            control->wake_s *= 3;
        judge();
        cr_expect_eq(text_has(all_findings(&summary), "waking a thread"), is_slower);
    }
}
