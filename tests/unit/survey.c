#include "reports/compare/survey.h"
#include "tests/support/made_up.h"
#include "tests/support/shell.h"

/* Results `first` to `last`, counted from 1, take so much longer on the GPU. */
static struct result *survey_of(size_t first, size_t last, double factor, bool at_once)
{
    struct simulation machine = {.seed = 3, .jitter = 0.03};
    struct result *summary = made_up_summary();
    for (size_t number = 1; number <= 30; number++) {
        bool is_changed = number >= first && number <= last;
        struct result *input = made_up_input(summary, &machine, is_changed ? factor : 1);
        input->started = at_once ? summary->started : input->started;
        input->devices.items[0].driver_version = is_changed ? "2.0" : "1.0";
    }
    survey_conclude(summary, &(struct error){0});
    return summary;
}

Test(survey, a_history_has_its_step_marked_with_what_changed)
{
    const struct result *summary = survey_of(19, 30, 1.3, false);
    cr_assert_eq(summary->findings.count, 1, "%s", all_findings(summary));
    expect_finding(summary, "step", SEVERITY_WARNING, "From r19 ");
    expect_finding(summary, "step", SEVERITY_WARNING, "driver_version, from 1.0 to 2.0");
}

Test(survey, one_slow_result_is_the_odd_one_and_no_step)
{
    for (size_t odd = 1; odd <= 30; odd += 7) {
        const struct result *summary = survey_of(odd, odd, 2, odd % 2);
        cr_assert_eq(summary->findings.count, 1, "%s", all_findings(summary));
        expect_finding(summary, "odd-one-out", SEVERITY_WARNING, text_format("r%zu (", odd));
    }
}

Test(survey, like_results_raise_nothing)
{
    cr_assert_eq(survey_of(1, 1, 1, false)->findings.count, 0);
}
