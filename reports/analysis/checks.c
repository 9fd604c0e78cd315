#include "reports/analysis/checks.h"

#include "base/text.h"
#include "base/units.h"
#include "reports/analysis/findings.h"

#include <math.h>
#include <string.h>

double check_value(const struct result *result, const char *device, const char *id)
{
    const struct check *check = result_check(result, device, id);
    return check ? check->value : (double)NAN;
}

bool check_is_repeat(const struct result *result, const struct check *check)
{
    for (const struct check *earlier = result->checks.items; earlier < check; earlier++)
        if (text_equal(earlier->device, check->device) &&
            status_same_way(&earlier->status, &check->status) &&
            text_equal(earlier->status.reason, check->status.reason))
            return true;
    return false;
}

static void judge_check(struct result *result, const struct check *check, struct error *error)
{
    const struct status *status = &check->status;
    /* With a remedy, the cause is known to lie elsewhere than in the limit or the timer. */
    bool is_wrong = status->outcome == OUTCOME_WRONG && !status->notes.remedy;
    bool fell_short = status->outcome == OUTCOME_SKIPPED && !isnan(check->value);
    struct finding finding = {0};
    if (text_starts_with(check->id, "allocation.") && (is_wrong || fell_short))
        finding = finding_make_graded(
            FINDING_ALLOCATION_LIMIT, fell_short,
            text_format("On %s, %s.", check->device, status->reason),
            "Keep each buffer under the size that works, and split larger data over several.");
    else if (text_equal(check->id, "timer") && is_wrong)
        finding = finding_make(
            FINDING_TIMER,
            text_format("The profiling timer of %s is wrong: %s.", check->device, status->reason),
            "Do not trust a profiler's kernel times here. treeprobe uses the wall clock.");
    else if (text_equal(check->id, "new_buffers"))
        finding = finding_make(
            FINDING_BUFFER_CONTENTS,
            text_format(
                "New buffers on %s %s. OpenCL does not promise zeros, so do not count on them.",
                check->device, check->detail),
            NULL);
    else if (!check_is_repeat(result, check))
        find_failure(result, text_format("The check %s on %s", check->id, check->device),
                     !text_equal(check->device, CPU_DEVICE), status, error);

    finding_add(&result->findings, finding, error);
}

static const char *explain_work_groups(const struct result *result, const struct device *device)
{
    const char *prefix = "work_groups.";
    const struct check *best = NULL;
    const struct check *worst = NULL;
    LIST_EACH (check, &result->checks)
        if (text_equal(check->device, device->id) && text_starts_with(check->id, prefix) &&
            check->value > 0) {
            if (!best || check->value > best->value)
                best = check;
            if (!worst || check->value < worst->value)
                worst = check;
        }
    if (best == worst)
        return NULL;
    return text_format("histograms are fastest in work-groups of %s. They take %.1f times as long "
                       "in groups of %s. The driver prefers multiples of %s.",
                       best->id + strlen(prefix), best->value / worst->value,
                       worst->id + strlen(prefix),
                       show_number(check_value(result, device->id, "preferred_multiple")));
}

static void say(struct result *result, const struct device *device, enum topic topic,
                const char *text, struct error *error)
{
    if (text)
        result_explain(result, topic, text_format("%s: %s", device->id, text), error);
}

void judge_checks(struct result *result, struct error *error)
{
    LIST_EACH (check, &result->checks) {
        size_t known = result->findings.count;
        judge_check(result, check, error);
        findings_are_about(&result->findings, known, check_subject(check));
    }
    LIST_EACH (device, &result->devices) {
        double flops = check_value(result, device->id, "peak.fp32");
        say(result, device, TOPIC_COMPUTE_UNITS,
            isnan(flops) ? NULL : explain_compute_units(device, flops), error);
        say(result, device, TOPIC_WORK_GROUPS, explain_work_groups(result, device), error);
    }
}
