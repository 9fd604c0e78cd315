#include "base/text.h"
#include "base/units.h"
#include "reports/analysis/findings.h"
#include "reports/analysis/leaks.h"

#include <math.h>

static const char *describe_resource(const struct resource *resource)
{
    struct growth growth = resource_net_growth(resource);
    const char *text = text_format("%s by %s a cycle", resource_name(resource->id),
                                   resource_show(resource, growth.per_cycle));
    if (!(growth.per_cycle_low < growth.per_cycle_high))
        return text;
    const char *overhead = growth.per_cycle < resource->growth.per_cycle
                               ? text_format("; %s with the allocator's overhead",
                                             show_bytes(resource->growth.per_cycle))
                               : "";
    return text_format("%s (%s to %s%s)", text, resource_show(resource, growth.per_cycle_low),
                       resource_show(resource, growth.per_cycle_high), overhead);
}

/* Of the resources that share the loop's verdict; NULL if none of them grew. */
static const char *describe_growth(const struct loop *loop)
{
    const char *list = NULL;
    LIST_EACH (resource, &loop->resources)
        if (!resource->unknown && resource->growth.verdict == loop->verdict &&
            resource->growth.per_cycle > 0)
            list = text_join(list, "; ", describe_resource(resource));
    return list;
}

static const char *advice_for(const struct leak *leak)
{
    if (leak->culprit == CULPRIT_DRIVER)
        return "Make OpenCL objects once and reuse them, or try another version of the driver.";
    if (leak->culprit == CULPRIT_USER)
        return "Keep fewer of these objects, or release them when you are done with them.";
    return leak->stacks.count ? "Send this result, which has the stacks, to the library's maker."
                              : "Send this result to the library's maker.";
}

static double two_digits_of(double count)
{
    double step = pow(10, fmax(floor(log10(count)) - 1, 0));
    return rint(count / step) * step;
}

static const char *describe_leak(const struct leak *leak, const struct loop *loop)
{
    const char *limit =
        leak->limit ? text_format(" At that rate it would exhaust %s in about %s.", leak->limit,
                                  show_plural(two_digits_of(leak->cycles_to_limit), "cycle"))
                    : "";
    return text_format("%s keeps growing over %s of the loop \"%s\": %s.%s Culprit: %s. %s",
                       case_backend(&leak->spec), show_plural((double)loop->cycles, "cycle"),
                       loop_name(loop->id), text_or(describe_growth(loop), ""), limit,
                       culprit_names[leak->culprit], leak->evidence);
}

/* Opening a device makes the same calls as the bare loops, so their finding stands for both. */
static void find_set_up_leaks(struct result *result, const struct leak *leak, struct error *error)
{
    bool blamed_driver = false;
    LIST_EACH (loop, &leak->loops) {
        bool is_bare = loop->kind == LOOP_KIND_DRIVER;
        bool is_minor = loop_leak_is_minor(leak, loop);
        if (loop->verdict != GROWTH_LEAK || loop->id == leak->loop ||
            !(is_bare || (is_minor && !blamed_driver)))
            continue;
        blamed_driver |= is_bare;
        const char *growth = text_or(describe_growth(loop), "");
        const char *message =
            is_bare
                ? text_format(
                      "With no engine, the loop \"%s\" on %s keeps growing: %s. Culprit: driver.",
                      loop_name(loop->id), leak->spec.device, growth)
                : text_format("Opening and closing %s keeps growing: %s. Suspects are the engine "
                              "and the driver.",
                              case_backend(&leak->spec), growth);
        finding_add(
            &result->findings,
            finding_make_graded(FINDING_LEAK, is_minor, message,
                                text_format("This matters only to a program that repeats the step. "
                                            "`treeprobe leak --loops %s` runs it alone.",
                                            loop_name(loop->id))),
            error);
    }
}

static void find_open_question(struct result *result, const struct leak *leak, struct error *error)
{
    const struct loop *main = leak->loops.items;
    const char *growth = describe_growth(main);
    if (main->verdict == GROWTH_INCONCLUSIVE)
        finding_add(
            &result->findings,
            finding_make(
                FINDING_LEAK_INCONCLUSIVE,
                text_format("%s has no verdict after %s of the loop \"%s\": %s.",
                            case_backend(&leak->spec), show_plural((double)main->cycles, "cycle"),
                            loop_name(main->id),
                            growth ? text_format("this growth may yet level off: %s", growth)
                                   : "that is too few to judge"),
                text_format("Run it again with --cycles %zu.", MAX_OF(4 * main->cycles, 64))),
            error);
    if (main->private_allocator)
        finding_add(&result->findings,
                    finding_make(FINDING_PRIVATE_ALLOCATOR,
                                 text_format("The heap's counters miss some memory of %s: %s. Its "
                                             "pages are watched too, which is less exact.",
                                             case_backend(&leak->spec), main->private_allocator),
                                 "To find smaller leaks, raise --cycles."),
                    error);
}

static void report_skip(struct result *result, const char *what, const struct status *status,
                        struct error *error)
{
    finding_add(&result->findings,
                finding_make(FINDING_SKIPPED,
                             text_format("%s was skipped: %s.", what, first_line(status->reason)),
                             NULL),
                error);
}

static void find_loop_failure(struct result *result, const struct leak *leak,
                              const struct loop *loop, struct error *error)
{
    const char *what =
        text_format("The loop \"%s\" of %s", loop_name(loop->id), case_backend(&leak->spec));
    bool was_asked_for = loop == leak->loops.items || loop->kind == LOOP_KIND_MEMCHECK;
    if (loop->kind != LOOP_KIND_ON_CPU)
        find_failure(result, what, loop_runs_only_a_driver(loop->id, &leak->spec), &loop->status,
                     error);
    if (was_asked_for && loop->status.outcome == OUTCOME_SKIPPED && !loop->status.is_shortage)
        report_skip(result, what, &loop->status, error);
}

void find_leak_problems(struct result *result, const struct leak *leak, struct error *error)
{
    LIST_EACH (loop, &leak->loops)
        find_loop_failure(result, leak, loop, error);
    if (!leak->loops.items) {
        report_skip(result, text_format("The leak check of %s", case_backend(&leak->spec)),
                    &leak->status, error);
        return;
    }
    const struct loop *deciding = leak_loop(leak, leak->loop);
    if (!deciding)
        return;
    find_open_question(result, leak, error);
    if (leak->verdict == GROWTH_LEAK)
        finding_add(&result->findings,
                    finding_make(FINDING_LEAK, describe_leak(leak, deciding), advice_for(leak)),
                    error);
    find_set_up_leaks(result, leak, error);
}
