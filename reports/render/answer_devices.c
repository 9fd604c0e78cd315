/* A row of an answer for each device that was tested. */
#include "base/units.h"
#include "reports/analysis/checks.h"
#include "reports/analysis/timings.h"
#include "reports/render/answer.h"

#include <math.h>
#include <stdlib.h>

enum { MOST_DEVICES = 4 };

struct tally {
    size_t passed, failed, skipped;
};

struct device_tests {
    struct tally checks, cases;
};

static void count_status(struct tally *tally, const struct status *status)
{
    if (status_failed(status))
        tally->failed++;
    else if (status->outcome == OUTCOME_SKIPPED)
        tally->skipped++;
    else
        tally->passed++;
}

/* An installed library's failure says little of the device, and has a row of its own. */
static struct device_tests tests_on(const struct result *result, const char *device)
{
    struct device_tests tests = {0};
    LIST_EACH (check, &result->checks)
        if (text_equal(check->device, device))
            count_status(&tests.checks, &check->status);
    LIST_EACH (item, &result->cases)
        if (!item->is_extra && text_equal(item->spec.device, device))
            count_status(&tests.cases, &item->status);
    return tests;
}

/* Those with a failure come first. For `free`. */
static text_list tested_devices(const struct result *result, struct error *error)
{
    text_list devices = {0};
    LIST_EACH (check, &result->checks)
        if (status_failed(&check->status))
            text_list_add_once(&devices, check->device, error);
    LIST_EACH (item, &result->cases)
        if (!item->is_extra && status_failed(&item->status))
            text_list_add_once(&devices, item->spec.device, error);
    LIST_EACH (check, &result->checks)
        text_list_add_once(&devices, check->device, error);
    LIST_EACH (item, &result->cases)
        if (!item->is_extra)
            text_list_add_once(&devices, item->spec.device, error);
    return devices;
}

const char *answer_working_devices(const struct result *result, struct error *error)
{
    text_list devices = tested_devices(result, error);
    text_list working = {0};
    LIST_EACH (device, &devices) {
        struct device_tests tests = tests_on(result, *device);
        size_t passed = result->cases.count ? tests.cases.passed : tests.checks.passed;
        if (passed > 0 && tests.checks.failed + tests.cases.failed == 0)
            text_list_add(&working, *device, error);
    }
    free(devices.items);
    return answer_list(&working);
}

static const char *describe_counts(size_t checks, size_t cases)
{
    const char *text = checks ? show_plural((double)checks, "check") : NULL;
    return cases ? text_join(text, " and ", show_plural((double)cases, "case")) : text;
}

static const char *describe_health(const struct result *result, const char *device)
{
    struct device_tests tests = tests_on(result, device);
    const char *failed = describe_counts(tests.checks.failed, tests.cases.failed);
    const char *passed = describe_counts(tests.checks.passed, tests.cases.passed);
    const char *skipped = describe_counts(tests.checks.skipped, tests.cases.skipped);
    const char *text = failed ? text_format("FAILED %s", failed) : NULL;
    if (passed)
        text = text ? text_format("%s; passed %s", text, passed) : text_format("Passed %s", passed);
    if (skipped)
        text = text ? text_format("%s; skipped %s", text, skipped)
                    : text_format("Skipped %s", skipped);
    const struct device *known = result_device(result, device);
    if (known && known->type == DEVICE_GPU && known->name)
        return text_format("%s (%s).", text, known->name);
    return text_format("%s.", text);
}

/* The largest task of the first engine that was timed on the device. */
static const char *describe_speed(const struct result *result, const char *device)
{
    LIST_EACH (item, &result->cases) {
        if (item->is_extra || !timings_has_times(item) || !text_equal(item->spec.device, device))
            continue;
        const struct bench_case *main = timings_main_case(result, &item->spec);
        if (main)
            return text_format("%s takes %s for %s.",
                               case_is_reference(&main->spec) ? "Training"
                                                              : text_or(main->spec.engine, "?"),
                               show_seconds(timings_median(main)), case_shape(&main->spec));
    }
    return NULL;
}

static const char *describe_peaks(const struct result *result, const char *device)
{
    static const struct {
        const char *id, *unit, *words;
    } figures[] = {{"peak.bandwidth", "B/s", "Memory bandwidth is"},
                   {"peak.fp32", "FLOP/s", "The fp32 peak is"},
                   {"allocation.verified", "bytes", "The largest verified buffer is"}};
    const char *text = NULL;
    for (size_t i = 0; i < COUNT_OF(figures); i++) {
        double value = check_value(result, device, figures[i].id);
        if (!isnan(value))
            text = text_join(
                text, " ",
                text_format("%s %s.", figures[i].words, show_quantity(value, figures[i].unit)));
    }
    return text;
}

void answer_devices(struct answer *answer, const struct result *result, struct error *error)
{
    text_list devices = tested_devices(result, error);
    size_t shown = devices.count > MOST_DEVICES ? MOST_DEVICES - 1 : devices.count;
    for (size_t i = 0; i < shown; i++) {
        const char *health = describe_health(result, devices.items[i]);
        const char *figures = text_or(describe_speed(result, devices.items[i]),
                                      describe_peaks(result, devices.items[i]));
        answer_add(answer, text_or(devices.items[i], "?"),
                   figures ? text_format("%s %s", health, figures) : health, error);
    }
    size_t failing = 0;
    for (size_t i = shown; i < devices.count; i++) {
        struct device_tests tests = tests_on(result, devices.items[i]);
        failing += tests.checks.failed + tests.cases.failed > 0;
    }
    if (shown < devices.count)
        answer_add(answer, "Others",
                   text_format("%zu more devices were tested, and %s failed.",
                               devices.count - shown,
                               failing ? show_number((double)failing) : "none"),
                   error);
    free(devices.items);
}
